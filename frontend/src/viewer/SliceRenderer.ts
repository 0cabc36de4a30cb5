/** Draws 16-bit pictures through a Cornerstone3D stack viewport, on its CPU path. */

import {
  Enums,
  metaData,
  RenderingEngine,
  type StackViewport,
  setUseCPURendering,
  type Types,
  utilities,
} from "@cornerstonejs/core";
import type { ScreenTransform } from "../domain/camera";
import { type Grid, norm } from "../domain/geometry";
import { OUTSIDE } from "../domain/reslice";

const grids = new Map<string, Grid>();
let renderers = 0;

setUseCPURendering(true, false);
const engine = new RenderingEngine();

// Cornerstone sees each picture in its own flat millimetres. Where that lies in the patient is domain/geometry's job.
metaData.addProvider((module: string, imageId: unknown) => {
  const grid = grids.get(String(imageId));
  if (!grid) return undefined;
  return {
    generalSeriesModule: { modality: "CT" },
    imagePixelModule: { photometricInterpretation: "MONOCHROME2", samplesPerPixel: 1, bitsAllocated: 16 },
    imagePlaneModule: {
      rowCosines: [1, 0, 0],
      columnCosines: [0, 1, 0],
      imageOrientationPatient: [1, 0, 0, 0, 1, 0],
      imagePositionPatient: [0, 0, 0],
      columnPixelSpacing: norm(grid.right),
      rowPixelSpacing: norm(grid.down),
    },
  }[module];
});

export class SliceRenderer {
  private readonly id = `pane:${++renderers}`;
  private readonly viewport: StackViewport;
  private readonly image: Types.IImage;
  private values: Int16Array = new Int16Array();

  constructor(element: HTMLDivElement, grid: Grid) {
    grids.set(this.id, grid);
    engine.enableElement({ viewportId: this.id, type: Enums.ViewportType.STACK, element });
    element.removeAttribute("tabindex");
    this.viewport = engine.getViewport(this.id) as StackViewport;
    this.image = {
      imageId: this.id,
      width: grid.width,
      height: grid.height,
      columns: grid.width,
      rows: grid.height,
      columnPixelSpacing: norm(grid.right),
      rowPixelSpacing: norm(grid.down),
      minPixelValue: OUTSIDE,
      maxPixelValue: 32767,
      slope: 1,
      intercept: 0,
      windowCenter: 0,
      windowWidth: 2,
      color: false,
      invert: false,
      numberOfComponents: 1,
      voxelManager: { getScalarData: () => this.values },
    } as unknown as Types.IImage;
  }

  /** Draws before it returns, so that a picture and the labels over it always reach the screen together. */
  paint(
    values: Int16Array,
    transform: ScreenTransform,
    window: { center: number; width: number },
    invert: boolean,
  ): void {
    const { viewport } = this;
    const { grid, camera, spacing } = transform;
    const [width = 0, height = 0] = transform.size.map((side) => Math.round(side * devicePixelRatio));
    if (viewport.canvas.width !== width || viewport.canvas.height !== height) {
      Object.assign(viewport.canvas, { width, height });
    }
    this.values = values;
    viewport.renderImageObject(this.image);
    viewport.setProperties(
      { voiRange: utilities.windowLevel.toLowHighRange(window.width, window.center), invert },
      true,
    );
    viewport.setCamera({
      scale: transform.perMillimetre * devicePixelRatio * Math.min(...spacing),
      focalPoint: [(grid.width * spacing[0]) / 2 + camera.x, (grid.height * spacing[1]) / 2 + camera.y, 0],
    });
    viewport.customRenderViewportToCanvas();
  }

  destroy(): void {
    this.values = new Int16Array();
    engine.disableElement(this.id);
    grids.delete(this.id);
  }
}
