import type { Schemas } from "../api/client";
import type { Link } from "../domain/anatomy";
import { type Camera, FITTED, type Pair } from "../domain/camera";
import {
  centreOf,
  clamp,
  meetingPoint,
  nearestIndex,
  PLACE_KINDS,
  PLANES,
  type Place,
  type Plane,
  type Vector,
} from "../domain/geometry";
import type { Projection } from "../domain/reslice";
import { Store } from "../domain/store";
import { Coverage, kindOf } from "./Coverage";
import type { Tool } from "./tools/tool";
import { middleOf, type Scan, type Volume } from "./Volume";
import { VolumeCache } from "./VolumeCache";
import type { Viewpoint, Visit } from "./visits";

export const PRESETS = {
  soft: { center: 40, width: 400 },
  lung: { center: -600, width: 1500 },
  bone: { center: 480, width: 2500 },
  brain: { center: 40, width: 80 },
} as const;

/** The window that shows a PNG or JPEG picture unchanged. */
export const AS_STORED = { center: 127.5, width: 255 };

export type SetImage = Schemas["Figure"];
/** What a tool has marked. It can be pinned only if its kind is one that the API accepts. */
export type Measurement = Omit<Place, "kind"> & { kind: string };
export type Indices = Record<Plane, number>;

export const isPinnable = (measurement: Measurement): measurement is Place =>
  PLACE_KINDS.some((kind) => kind === measurement.kind);

export interface ViewerState {
  /** The scan that was asked for. `volume` may be another reconstruction of its examination. */
  scanId: number | null;
  volume: Volume | null;
  indices: Indices | null;
  cameras: Record<Plane, Camera>;
  window: { center: number; width: number };
  inverted: boolean;
  main: Plane;
  alone: boolean;
  hovered: Plane | null;
  projection: Projection;
  slab: number;
  cine: boolean;
  /** The selected tool, which takes the next drag. With none, a drag sets the window. */
  tool: Tool | null;
  measurements: Measurement[];
  /** While set, the next place that the reader points at or measures is handed to it. */
  pinRequest: ((place: Place) => void) | null;
  secondWindow: Window | null;
  /** Rises each time the reader presses on a picture. */
  pressCount: number;
  /** The content of the scan that was asked for, once a picture of it has been on screen. */
  shown: string | null;
  unshowable: boolean;
  /** Pictures shown in place of a volume. The one numbered `imageNumber` is on screen, and uses the axial camera. */
  imageSet: readonly SetImage[] | null;
  imageNumber: number | null;
  /** The key of the stage that is being judged. */
  stage: string | null;
  outlines: boolean;
  /** The anatomy that the reader is concerned with, and the last that they went to. */
  link: Link | null;
  visit: Visit | null;
  /** Where they were before each visit. */
  viewpoints: Viewpoint[];
}

const EACH_SCAN = {
  indices: null,
  cameras: { axial: FITTED, coronal: FITTED, sagittal: FITTED },
  projection: "slice",
  cine: false,
  tool: null,
  measurements: [],
  pinRequest: null,
  shown: null,
  unshowable: false,
  imageSet: null,
  imageNumber: null,
  stage: null,
  link: null,
  visit: null,
  viewpoints: [],
} satisfies Partial<ViewerState>;

const byPlane = (index: (plane: Plane) => number): Indices =>
  Object.fromEntries(PLANES.map((plane) => [plane, index(plane)])) as Indices;

/** What the viewer shows and how. It lasts from one trace to the next. */
export class ViewerStore extends Store<ViewerState> {
  readonly volumes = new VolumeCache();
  /** The pictures that have been in the large pane since the scan was opened. */
  readonly seen = new Set<string>();
  private destination: Vector | null = null;
  private opening: Scan["window"] = null;
  private unwatch = (): void => {};

  constructor(readonly coverage = new Coverage()) {
    const preferences = {
      window: PRESETS.lung,
      inverted: false,
      main: "axial",
      alone: false,
      slab: 10,
      outlines: false,
    } as const;
    super({
      ...EACH_SCAN,
      ...preferences,
      scanId: null,
      volume: null,
      hovered: null,
      pressCount: 0,
      secondWindow: null,
    });
  }

  get scan(): Scan | null {
    return this.state.volume?.state.scan ?? null;
  }

  /** The plane that keys act on. */
  get plane(): Plane {
    return this.state.hovered ?? this.state.main;
  }

  /** Opening the scan that is already open changes nothing, unless its content is known to have changed. */
  open(scanId: number, content = ""): void {
    const { volume, shown, window } = this.state;
    const outdated = (known?: string | null): boolean => !!content && !!known && known !== content;
    if (scanId === this.state.scanId && !volume?.state.fault && !outdated(shown)) return;
    // A usual chest window carries over. One that was adjusted for the last scan would be confusing.
    const chest = [PRESETS.soft, PRESETS.lung, PRESETS.bone].some((preset) => preset === window);
    this.seen.clear();
    this.coverage.open(scanId);
    this.destination = null;
    this.display(scanId, false, { ...EACH_SCAN, scanId, window: chest ? window : PRESETS.lung });
    if (outdated(this.scan?.content)) this.state.volume?.reload();
  }

  openImageSet(scanId: number, content: string, imageSet: readonly SetImage[]): void {
    const { shown, imageNumber } = this.state;
    if (scanId !== this.state.scanId || (shown && shown !== content)) {
      this.unwatch();
      this.volumes.clear();
      this.seen.clear();
      this.set({ ...EACH_SCAN, scanId, volume: null, window: AS_STORED, inverted: false });
    } else if (imageSet.some(({ number }) => number === imageNumber)) {
      this.set({ imageSet, unshowable: !content });
      return;
    }
    this.set({
      imageSet,
      imageNumber: (imageSet.find(({ file }) => file) ?? imageSet[0])?.number ?? null,
      unshowable: !content,
    });
  }

  showImage(imageNumber: number | undefined): void {
    if (imageNumber === undefined || imageNumber === this.state.imageNumber) return;
    this.set({ imageNumber, cameras: EACH_SCAN.cameras, window: AS_STORED });
  }

  /** Brings up a stage's own evidence, unless some of it is on screen. */
  follow(stage: string): void {
    if (this.state.imageSet) this.set({ stage });
    const own = this.state.imageSet?.filter(({ stages }) => stages.includes(stage)) ?? [];
    if (!own.some(({ number }) => number === this.state.imageNumber)) this.showImage(own[0]?.number);
  }

  close(): void {
    this.unwatch();
    this.state.secondWindow?.close();
    this.set({ ...EACH_SCAN, scanId: null, volume: null, secondWindow: null });
    this.volumes.clear();
  }

  /** Shows another reconstruction at the same place in the patient. */
  switchTo(scanId: number): void {
    const { indices, volume } = this.state;
    if (scanId === volume?.id) return;
    if (this.scan && indices) this.destination = meetingPoint(this.scan, indices);
    this.display(scanId, true, { indices: null, visit: null });
  }

  private display(scanId: number, keepPrevious: boolean, change: Partial<ViewerState>): void {
    this.unwatch();
    const volume = this.volumes.show(scanId, keepPrevious);
    this.unwatch = volume.subscribe(() => this.settle());
    this.set({ ...change, volume });
    this.settle();
  }

  private settle(): void {
    const { scan, destination } = this;
    if (!scan || this.state.volume?.state.fault) {
      const { volume, scanId } = this.state;
      this.set({
        indices: null,
        ...(volume?.id === scanId && { shown: null, unshowable: !!volume.state.fault }),
      });
    } else if (!this.state.indices) {
      this.destination = null;
      this.fitWindow(scan);
      if (destination) this.goTo(destination);
      else this.move(byPlane((plane) => middleOf(scan.grids[plane].count)));
    }
  }

  /** The presets are in HU, so a scan of other values opens in a window of its own. A pin's window stays. */
  private fitWindow({ window: own }: Scan): void {
    const { window } = this.state;
    const preset = Object.values(PRESETS).some((one) => one === window);
    if (preset ? own : window === this.opening) this.set({ window: own ?? PRESETS.lung });
    this.opening = own;
  }

  private move(indices: Indices): void {
    this.state.volume?.look(indices.axial);
    this.set({ indices });
  }

  goTo(point: Vector): void {
    const { scan } = this;
    if (scan) this.move(byPlane((plane) => nearestIndex(scan, plane, point)));
    else this.destination = point;
  }

  setIndex(plane: Plane, index: number): void {
    const { indices } = this.state;
    const within = clamp(index, 0, (this.scan?.grids[plane].count ?? 1) - 1);
    if (indices && within !== indices[plane]) this.move({ ...indices, [plane]: within });
  }

  scroll(by: number, plane = this.plane): void {
    const { imageSet, imageNumber, cine } = this.state;
    if (imageSet) {
      const at = imageSet.findIndex(({ number }) => number === imageNumber);
      this.showImage(imageSet[clamp(at + by, 0, imageSet.length - 1)]?.number);
      return;
    }
    if (cine) this.set({ cine: false });
    this.setIndex(plane, (this.state.indices?.[plane] ?? 0) + by);
  }

  setCamera(plane: Plane, camera: Camera): void {
    this.set({ cameras: { ...this.state.cameras, [plane]: camera } });
  }

  /** Selects a tool, or deselects it if it is already selected. */
  toggleTool(tool: Tool): void {
    this.set({ tool: tool === this.state.tool ? null : tool });
  }

  /** Asks for the next place that the reader clicks or measures. Null cancels that, and deselects any tool. */
  requestPin(pinRequest: ViewerState["pinRequest"]): void {
    this.set({ pinRequest, tool: null });
  }

  /** Hands a measurement to the page if it has asked for a pin, and otherwise keeps it on the slice. */
  finishMeasurement(measurement: Measurement): void {
    const { pinRequest, measurements } = this.state;
    const others = measurements.filter((other) => other !== measurement);
    if (pinRequest && isPinnable(measurement)) {
      this.set({ pinRequest: null, tool: null, measurements: others });
      pinRequest(measurement);
    } else this.set({ tool: null, measurements: [...others, measurement] });
  }

  /** Brings back the reconstruction, plane, slice and window in which a place was marked. */
  restore(place: Place): void {
    const window = { center: place.center, width: place.width };
    if (place.plane === "figure") {
      this.showImage(place.points[0]?.[2]);
      this.set({ window, cameras: EACH_SCAN.cameras });
      return;
    }
    this.switchTo(place.scan);
    this.set({ main: place.plane, hovered: null, window, projection: "slice", cine: false });
    this.setCamera(place.plane, FITTED);
    this.goTo(centreOf(place));
  }

  reset(): void {
    const { cameras, projection, cine } = EACH_SCAN;
    this.set({ cameras, projection, cine, inverted: false, main: "axial", visit: null });
    const window = this.state.imageSet ? AS_STORED : this.scan?.window;
    if (window) this.set({ window });
  }

  /** Called once a picture has really been drawn. A projection is made from a `range` of them. */
  noteDrawn(scan: Scan, plane: Plane, index: number, range: Pair): void {
    if (plane !== this.state.main) return;
    this.coverage.note(scan, plane, range, scan.unit === "HU" ? kindOf(this.state.window) : "other");
    this.seen.add(`${scan.id} ${plane} ${index}`);
    if (scan.id === this.state.scanId && this.state.shown !== scan.content) this.set({ shown: scan.content });
  }
}
