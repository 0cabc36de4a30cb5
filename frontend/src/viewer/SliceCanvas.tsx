import { useLayoutEffect, useMemo, useRef } from "react";
import type { ScreenTransform } from "../domain/camera";
import { type Windowing, writeGreys } from "../domain/greys";

interface Props {
  picture: Int16Array | null;
  transform: ScreenTransform;
  window: Windowing;
  inverted: boolean;
}

/** The canvas has one pixel for each of the picture's. The browser scales it once, as it composes the screen. */
export function SliceCanvas({ picture, transform, window, inverted }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = transform.grid;
  const image = useMemo(() => new ImageData(width, height), [width, height]);
  // It is drawn before the browser paints, so that a picture and the labels over it reach the screen together.
  useLayoutEffect(() => {
    if (!picture) return;
    writeGreys(picture, window, inverted, new Uint32Array(image.data.buffer));
    canvas.current?.getContext("2d", { alpha: false })?.putImageData(image, 0, 0);
  }, [picture, window, inverted, image]);
  const [across, down] = transform.spacing.map((millimetres) => millimetres * transform.perMillimetre);
  const [left, top] = transform.toScreen([-0.5, -0.5]);
  return (
    <canvas
      ref={canvas}
      className="picture"
      width={width}
      height={height}
      style={{
        visibility: picture && transform.perMillimetre ? undefined : "hidden",
        transform: `matrix(${across}, 0, 0, ${down}, ${left}, ${top})`,
      }}
    />
  );
}
