/**
 * Every viewer tool. To add one, write a file here that exports a `Tool` (see tool.ts; ruler.tsx is a short
 * example) and list it below. The toolbar, the keys, the key help and the panes are all built from this table.
 */

import { anatomy } from "./anatomy";
import { cine } from "./cine";
import { crosshair } from "./crosshair";
import { erase } from "./erase";
import { invert } from "./invert";
import { layout } from "./layout";
import { pan } from "./pan";
import { pin } from "./pin";
import { probe } from "./probe";
import { projection } from "./projection";
import { reconstruction } from "./reconstruction";
import { region } from "./region";
import { reset } from "./reset";
import { ruler } from "./ruler";
import { scroll } from "./scroll";
import { secondWindow } from "./secondWindow";
import type { Tool } from "./tool";
import { windowLevel } from "./windowLevel";
import { zoom } from "./zoom";

/** In the order of the toolbar and of the key help. */
export const TOOLS: readonly Tool[] = [
  scroll,
  windowLevel,
  probe,
  crosshair,
  ruler,
  region,
  pin,
  erase,
  pan,
  zoom,
  anatomy,
  projection,
  cine,
  invert,
  layout,
  reset,
  reconstruction,
  secondWindow,
];

export const toolsFor = (isImageSet: boolean): readonly Tool[] =>
  isImageSet ? TOOLS.filter((tool) => tool.worksOnImageSets) : TOOLS;

export const VIEWER_KEYS = TOOLS.flatMap((tool) => tool.actions ?? []);
export const VIEWER_GESTURES = TOOLS.flatMap((tool) => tool.gestures ?? []);
