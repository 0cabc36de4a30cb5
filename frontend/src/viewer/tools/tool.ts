/** What a viewer tool can declare. Every part is optional. */

import type { ComponentType, ReactNode } from "react";
import type { Pair, ScreenTransform } from "../../domain/camera";
import type { Plane } from "../../domain/geometry";
import type { Box } from "../../domain/labelLayout";
import type { Binding } from "../../keymap/keymap";
import type { Measurement, ViewerStore } from "../ViewerStore";
import type { Scan } from "../Volume";

export interface Tool {
  /** Its keys. Each gets a line in the key help, and may have a toolbar button. */
  actions?: readonly Action[];
  /** Its lines in the mouse section of the key help. */
  gestures?: readonly (readonly [label: string, gestures: readonly string[]])[];
  /** The section of the toolbar that its buttons go in. The default is "display". */
  section?: "window" | "measure" | "display" | "end";
  /** Rendered in the toolbar after its buttons, for as long as the viewer is open. */
  Controls?: ComponentType<ControlProps>;
  /** Whether its keys and buttons also apply to PNG and JPEG pictures, which have no HU or millimetres. */
  worksOnImageSets?: boolean;

  /** Takes a drag by its mouse button or modifier key, whichever tool is selected. Null leaves it to others. */
  claimDrag?(context: CameraContext, event: PointerEvent, from: Pair): Drag | null;
  /** Handles a plain drag on a slice while it is the selected tool: see `ViewerStore.toggleTool`. */
  drag?(context: PaneContext, from: Pair): Drag;
  /** Handles a plain click on a slice while no tool is selected. */
  click?(context: PaneContext, at: Pair): void;
  doubleClick?(context: PaneContext): void;

  /** How to draw the measurements that it makes. */
  mark?: MarkStyle;
  /** Drawn over each slice. `pointer` is null unless the mouse is in that pane. */
  Overlay?: ComponentType<{ context: PaneContext; pointer: Pair | null }>;
}

export interface Action extends Omit<Binding, "group"> {
  run(view: ViewerStore): void;
  /** The text of its toolbar button. With no text and no icon, it has no button. */
  button?: string | ((view: ViewerStore) => string | undefined);
  icon?: ReactNode;
  /** Whether its button is shown as pressed. */
  pressed?(view: ViewerStore): boolean;
}

export interface ControlProps {
  view: ViewerStore;
  scan: Scan | null;
  /** Supplied by a page on which phrases can be pinned. */
  pinButton?: ReactNode;
}

/** What a pane of slices has in common with a picture of an image set. */
export interface CameraContext {
  view: ViewerStore;
  plane: Plane;
  transform: ScreenTransform;
}

/** What one pane is showing. `picture` is null until its slice has loaded. */
export interface PaneContext extends CameraContext {
  scan: Scan;
  index: number;
  picture: Int16Array | null;
}

/** Positions are CSS pixels from the pane's top left corner. */
export interface Drag {
  move(to: Pair): void;
  end?(): void;
}

export interface MarkStyle {
  /** Matches the `kind` of its measurements. */
  kind: string;
  /** `points` are the measurement's points on screen. */
  outline(points: readonly Pair[]): Outline;
  label?(context: PaneContext, measurement: Measurement): string;
}

export interface Outline {
  /** An SVG element. */
  shape: ReactNode;
  /** Labels are kept clear of this. */
  box: Box;
  /** The line from its label stops this far from the middle of the box. */
  radius: number;
}

/** A press that moves less than this is a click. */
export const CLICK_PIXELS = 4;

/** The value after this one, going round to the first. */
export const nextOf = <T>(values: readonly T[], value: T): T | undefined =>
  values[(values.indexOf(value) + 1) % values.length];
