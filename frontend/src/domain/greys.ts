/** Turns stored values into greys, by DICOM's linear window function (PS3.3 C.11.2.1.2.1). */

export interface Windowing {
  center: number;
  width: number;
}

const LOWEST = -32768;
const HIGHEST = 32767;
const BLACK = 0xff000000;

/** An opaque RGBA pixel for each 16-bit value, from the lowest. */
const table = new Uint32Array(HIGHEST - LOWEST + 1);
let tabled = "";

function tabulate({ center, width }: Windowing, inverted: boolean): void {
  const pixel = (grey: number): number => BLACK + 0x010101 * (inverted ? 255 - grey : grey);
  const [low, high] = [center - 0.5 - (width - 1) / 2, center - 0.5 + (width - 1) / 2];
  const first = Math.max(LOWEST, Math.floor(low) + 1);
  table.fill(pixel(0)).fill(pixel(255), first - LOWEST);
  for (let value = first; value <= Math.min(high, HIGHEST); value++) {
    table[value - LOWEST] = pixel(Math.round((255 * (value - low)) / (width - 1)));
  }
}

export function writeGreys(
  values: Int16Array,
  window: Windowing,
  inverted: boolean,
  pixels: Uint32Array,
): void {
  const wanted = `${window.center} ${window.width} ${inverted}`;
  if (wanted !== tabled) tabulate(window, inverted);
  tabled = wanted;
  const greys = table;
  for (let at = 0; at < values.length; at++) pixels[at] = greys[(values[at] as number) + 32768] as number;
}
