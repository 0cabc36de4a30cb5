import { along, clamp, dot, type Grid, norm, type Vector } from "./geometry";

/** At zoom 1 the picture fits its pane. `x` and `y` are the millimetres from its middle to the pane's. */
export interface Camera {
  zoom: number;
  x: number;
  y: number;
}
export type Pair = readonly [number, number];

export const FITTED: Camera = { zoom: 1, x: 0, y: 0 };
export const limitZoom = (zoom: number): number => clamp(zoom, 0.5, 30);

const MOST_FRAMING_ZOOM = 1.6;
/** What lies around a region matters too. */
const FRAMING_MARGIN = 1.35;

/** Shows the whole of a box, given by two opposite corners, in a pane of any shape. */
export function framing(grid: Grid, [low, high]: readonly [Vector, Vector]): Camera {
  const size = along(high, low, -1);
  const middle = along(along(low, size, 0.5), grid.origin, -1);
  const axes = [
    [grid.right, grid.width],
    [grid.down, grid.height],
  ] as const;
  const [x, y] = axes.map(([step, pixels]) => ({
    room: (pixels * norm(step)) / (dot(size, step.map(Math.abs)) / norm(step)),
    whole: pixels * norm(step),
    offset: dot(middle, step) / norm(step) - ((pixels - 1) / 2) * norm(step),
  }));
  if (!x || !y) return FITTED;
  const zoom = clamp(Math.min(x.room, y.room) / FRAMING_MARGIN, 1, MOST_FRAMING_ZOOM);
  // It pans no further than the picture's edge.
  const panned = ({ offset, whole }: typeof x): number =>
    clamp(offset, (-whole * (1 - 1 / zoom)) / 2, (whole * (1 - 1 / zoom)) / 2);
  return { zoom, x: panned(x), y: panned(y) };
}

/** Converts between a picture's pixels, whose centres are whole numbers, and a pane's CSS pixels. */
export class ScreenTransform {
  readonly spacing: Pair;
  readonly perMillimetre: number;

  constructor(
    readonly grid: Grid,
    readonly camera: Camera,
    readonly size: Pair,
  ) {
    this.spacing = [norm(grid.right), norm(grid.down)];
    const fit = Math.min(size[0] / (grid.width * this.spacing[0]), size[1] / (grid.height * this.spacing[1]));
    this.perMillimetre = fit * camera.zoom;
  }

  toScreen([x, y]: Pair): Pair {
    const { grid, camera, size, spacing, perMillimetre } = this;
    return [
      size[0] / 2 + ((x + 0.5 - grid.width / 2) * spacing[0] - camera.x) * perMillimetre,
      size[1] / 2 + ((y + 0.5 - grid.height / 2) * spacing[1] - camera.y) * perMillimetre,
    ];
  }

  toPixel([x, y]: Pair): Pair {
    const [left, top] = this.toScreen([0, 0]);
    return [
      (x - left) / this.perMillimetre / this.spacing[0],
      (y - top) / this.perMillimetre / this.spacing[1],
    ];
  }

  holds([x, y]: Pair): boolean {
    return x >= -0.5 && y >= -0.5 && x < this.grid.width - 0.5 && y < this.grid.height - 0.5;
  }

  inside([x, y]: Pair): Pair {
    return [clamp(x, 0, this.grid.width - 1), clamp(y, 0, this.grid.height - 1)];
  }

  panned([right, down]: Pair): Camera {
    const { camera, perMillimetre } = this;
    return { ...camera, x: camera.x - right / perMillimetre, y: camera.y - down / perMillimetre };
  }

  /** Keeps what is under `anchor` where it is. */
  zoomed(factor: number, anchor: Pair): Camera {
    const zoom = limitZoom(this.camera.zoom * factor);
    const shift = (1 - this.camera.zoom / zoom) / this.perMillimetre;
    return {
      zoom,
      x: this.camera.x + (anchor[0] - this.size[0] / 2) * shift,
      y: this.camera.y + (anchor[1] - this.size[1] / 2) * shift,
    };
  }
}
