/** Where in a scan to look for what a text names, and whether a pin bears the text out. */

import { along, centreOf, lengthOf, type Place, type Vector } from "./geometry";
import { codeAt, type RegionMap } from "./regionMap";
import { overlaps, type Span } from "./textDiff";
import { capitalised } from "./vocabulary";

export const WINDOWS = { lung: "lung", soft: "soft tissue", bone: "bone" } as const;
export type WindowName = keyof typeof WINDOWS;
type Lobe = "upper" | "middle" | "lower";

export interface Region {
  name: string;
  source: "mask" | "computed";
  point: Vector;
  centre: Vector;
  box: readonly Vector[];
  side: string;
  lobe: string;
  codes: readonly number[];
}

export interface Anatomy {
  regions: readonly Region[];
  candidates: readonly Region[];
  map: RegionMap;
}

export interface Link extends Span {
  /** For each place that it names: its region, and then those to fall back on. */
  regions: readonly (readonly string[])[];
  window: WindowName;
  candidates: string | null;
  side: string;
  lobes: readonly Lobe[];
}

export interface LinkedSentence extends Span {
  links: Link[];
  sizes: (Span & { mm: readonly number[] })[];
}

const list = new Intl.ListFormat("en-GB");

export function regionsOf(link: Link, anatomy: Pick<Anatomy, "regions"> | null): Region[] {
  const named = (name: string) => anatomy?.regions.filter((region) => region.name === name) ?? [];
  return [...new Set(link.regions.flatMap((names) => names.flatMap(named)[0] ?? []))];
}

/** Such as "left lower lobe", "lungs" or "bones". */
export function nameOf(names: readonly string[]): string {
  const [first = "", second] = names;
  if (first === "lymph node") return "lymph nodes";
  if (names.includes("spine") && names.length > 1) return "bones";
  const pair = names.length === 2 && second === first.replace("right", "left");
  if (!pair) return list.format(names);
  return first.replace("right ", "").replace(/(?<!s|pleura)$/, "s");
}

export const askedFor = (link: Link): string => nameOf(link.regions.map(([name = ""]) => name));

/** Says what is shown, where it came from, and what it stands in for. */
export function captionOf(link: Link, regions: readonly Region[]): string {
  if (!regions.length) return `No region is known for the ${askedFor(link)} on this scan.`;
  const shown = nameOf(regions.map(({ name }) => name));
  const source = regions.some((one) => one.source === "computed") ? "computed from the scan" : "from a mask";
  const lacking = shown === askedFor(link) ? "" : ` There is no mask of the ${askedFor(link)}.`;
  return `${capitalised(shown)}, ${source}.${lacking}`;
}

export function boxAround(regions: readonly Region[]): [Vector, Vector] {
  const edge = (pick: (...values: number[]) => number, corner: number): Vector =>
    [0, 1, 2].map((axis) => pick(...regions.map(({ box }) => box[corner]?.[axis] ?? 0)));
  return [edge(Math.min, 0), edge(Math.max, 1)];
}

const isNear = (point: Vector, [low, high]: readonly Vector[], margin: number): boolean =>
  point.every((value, axis) => value > (low?.[axis] ?? 0) - margin && value < (high?.[axis] ?? 0) + margin);

/** Those in or beside the regions come first. */
export function candidatesOf(link: Link, anatomy: Anatomy | null): Region[] {
  const regions = regionsOf(link, anatomy);
  const far = ({ point }: Region): number => Number(!regions.some(({ box }) => isNear(point, box, 10)));
  const own = anatomy?.candidates.filter(({ name }) => name === link.candidates) ?? [];
  return own.sort((one, other) => far(one) - far(other));
}

/** The smallest region that holds the point. */
export function regionAt({ regions, map }: Anatomy, point: Vector): Region | undefined {
  const code = codeAt(map, point);
  return regions
    .filter(({ codes }) => codes.includes(code))
    .sort((one, other) => one.codes.length - other.codes.length || other.lobe.length - one.lobe.length)[0];
}

/** A mask's edge is not exact, so a pin this near to a region counts as in it. */
const MARGIN_MM = 6;
const MIDLINE_MM = 25;
const AROUND: Vector[] = [
  [0, 0, 0],
  ...[0, 1, 2].flatMap((axis) => [-1, 1].map((way) => [0, 1, 2].map((at) => (at === axis ? way : 0)))),
];

function sideAt({ regions }: Anatomy, [x = 0]: Vector): string {
  const [right, left] = ["right lung", "left lung"].map((name) => regions.find((one) => one.name === name));
  const across = right && left ? x - ((right.centre[0] ?? 0) + (left.centre[0] ?? 0)) / 2 : 0;
  return Math.abs(across) < MIDLINE_MM ? "" : across > 0 ? "left" : "right";
}

export interface Misplacement {
  /** Such as "in the right lung". */
  where: string;
  /** What the link should say, where that is known. With no lobes, the pin's lobe is not known. */
  correction?: { side: "right" | "left"; lobes: Lobe[] };
}

/** Null if the pin is where the link says, or if there is no telling. */
export function misplacement(link: Link, point: Vector, anatomy: Anatomy): Misplacement | null {
  const regions = regionsOf(link, anatomy);
  const near = AROUND.map((way) => codeAt(anatomy.map, along(point, way, MARGIN_MM)));
  if (regions.some(({ codes }) => near.some((code) => codes.includes(code)))) return null;
  const found = regionAt(anatomy, point);
  const inLung = !!found && (!!found.lobe || found.name.endsWith("lung"));
  const ofLung = link.regions.every((names) => names.at(-1)?.endsWith("lung"));
  const side = (found?.side || sideAt(anatomy, point)) as "right" | "left" | "";
  const lobes = link.lobes.length && found?.lobe ? [found.lobe as Lobe] : [];
  const where = found ? `in the ${found.name}` : `on the ${side}`;
  if (side && link.side && side !== link.side) return { where, correction: { side, lobes } };
  if (side && ofLung && inLung && lobes.length && regions.every(({ lobe }) => lobe))
    return { where, correction: { side, lobes } };
  // A lesion is often a hole in its organ's mask, so only a pin well outside the organ's box is doubted.
  return found && regions.length && !regions.some(({ box }) => isNear(point, box, 15)) ? { where } : null;
}

/** The ruler's length as it would be written, if the pin is a ruler that fits none of the sizes. */
export function otherSize(pin: Place, sizes: readonly number[]): number | null {
  const length = pin.kind === "length" ? lengthOf(pin) : 0;
  const fits = (size: number): boolean => Math.abs(size - length) <= Math.max(2, 0.2 * size);
  return length && sizes.length && !sizes.some(fits) ? Number(length.toFixed(length < 10 ? 1 : 0)) : null;
}

export interface PinFault extends Span {
  message: string;
  reason: "wrong_location" | "wrong_severity";
  replacement?: string;
}

/** Those that the pin is on, or else the sentence's only one. */
function meant<T extends Span>(spans: readonly T[], pin: Span): T | undefined {
  const under = spans.filter((span) => overlaps(span, pin));
  return under.length === 1 ? under[0] : spans.length === 1 ? spans[0] : undefined;
}

/** Where the sentence that a pin is on says something other than the pin does. */
export function pinFaults(
  pin: Place & Span,
  text: string,
  sentences: readonly LinkedSentence[],
  anatomy: Anatomy | null,
): PinFault[] {
  const own = sentences.filter((one) => pin.start < pin.end && overlaps(one, pin));
  const links = own.flatMap((one) => one.links);
  const link =
    meant(links, pin) ??
    meant(
      links.filter(({ side }) => side),
      pin,
    );
  const size = meant(
    own.flatMap(({ sizes }) => sizes),
    pin,
  );
  const faults: PinFault[] = [];
  const astray = link && anatomy && misplacement(link, centreOf(pin), anatomy);
  if (link && astray) {
    const words = text.slice(link.start, link.end);
    const message = `The text says “${words}”, but the pin is ${astray.where}.`;
    const replacement = astray.correction && reworded(words, link, astray.correction);
    faults.push({ start: link.start, end: link.end, message, reason: "wrong_location", replacement });
  }
  const measured = size && otherSize(pin, size.mm);
  if (size && measured) {
    const message = `The text says ${text.slice(size.start, size.end)}, but the ruler says ${measured} mm.`;
    faults.push({
      start: size.start,
      end: size.end,
      message,
      reason: "wrong_severity",
      replacement: `${measured} mm`,
    });
  }
  return faults;
}

function reworded(words: string, link: Link, { side, lobes }: NonNullable<Misplacement["correction"]>) {
  const named = link.lobes.length > 0 || /segment/i.test(words);
  const changed = named
    ? `${side} ${lobes.length ? `${lobes[0]} lobe` : "lung"}`
    : words.replace(/\b(?:right|left)\b/i, side);
  if (changed === words) return undefined;
  return /^\p{Lu}\p{Ll}/u.test(words) ? capitalised(changed) : changed;
}
