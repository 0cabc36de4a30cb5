import type { Schemas } from "../api/client";
import type { WindowName } from "../domain/anatomy";
import type { Pair } from "../domain/camera";
import { depthsOf, dot, normalOf, type Plane, type Vector } from "../domain/geometry";
import { Store } from "../domain/store";
import type { Scan } from "./Volume";

export type WindowKind = WindowName | "other";

/** The pictures of one plane of one reconstruction. */
interface Stack {
  scan: string;
  content: string;
  plane: Plane;
  normal: Vector;
  depths: number[];
  shown: Partial<Record<WindowKind, number[]>>;
}

const SAVED = "coverage";
const MOST_ENTRIES = 120;

/** A window that was adjusted by hand counts as the usual one that it is like. */
export function kindOf({ center, width }: { center: number; width: number }): WindowKind {
  if (center <= -300) return width >= 800 ? "lung" : "other";
  if (center >= 200 && width >= 1000) return "bone";
  return center > -100 && center < 250 && width >= 100 && width < 1000 ? "soft" : "other";
}

/** The runs of things that are there, each as its first and one past its last. */
export function runsOf(things: readonly unknown[]): [number, number][] {
  const runs: [number, number][] = [];
  things.forEach((thing, at) => {
    const last = runs.at(-1);
    if (thing && last?.[1] === at) last[1]++;
    else if (thing) runs.push([at, at + 1]);
  });
  return runs;
}

/** How far a box reaches along a direction. */
export function reachOf([low = [], high = []]: readonly Vector[], normal: Vector): Pair {
  const corner = (way: number): Vector =>
    normal.map((part, at) => (part * way > 0 ? high[at] : low[at]) ?? 0);
  return [dot(corner(-1), normal), dot(corner(1), normal)];
}

/** Which pictures have been in the large pane since the scan was opened, and in which kinds of window. */
export class Coverage extends Store<{ additions: number }> {
  private stacks: Stack[] = [];
  private scanId: number | null = null;

  /** With a `reader`, it outlasts a reload or a closed tab. */
  constructor(private readonly reader = "") {
    super({ additions: 0 });
  }

  open(scanId: number): void {
    if (scanId === this.scanId) return;
    this.scanId = scanId;
    this.stacks = [];
    try {
      const saved = JSON.parse(localStorage.getItem(SAVED) ?? "null");
      if (saved?.reader === this.reader && saved.scanId === scanId) this.stacks = saved.stacks;
    } catch {
      // The browser has no storage, so the record starts again.
    }
  }

  save = (): void => {
    const { reader, scanId, stacks } = this;
    try {
      if (reader && stacks.length) localStorage.setItem(SAVED, JSON.stringify({ reader, scanId, stacks }));
    } catch {
      // It is sent with the review all the same.
    }
  };

  note(scan: Scan, plane: Plane, [first, last]: Pair, kind: WindowKind): void {
    let stack = this.stackOf(scan, plane);
    if (!stack) {
      const [normal, depths] = [normalOf(scan.grids[plane]), depthsOf(scan, plane)];
      stack = { scan: scan.name, content: scan.content, plane, normal, depths, shown: {} };
      this.stacks = [
        ...this.stacks.filter((one) => one.scan !== scan.name || one.content === scan.content),
        stack,
      ];
    }
    const shown = stack.shown[kind] ?? stack.depths.map(() => 0);
    if (!shown.slice(first, last + 1).includes(0)) return;
    stack.shown[kind] = shown.fill(1, first, last + 1);
    this.set({ additions: this.state.additions + 1 });
  }

  stackOf(scan: Scan, plane: Plane): Stack | undefined {
    return this.stacks.find(
      (one) => one.scan === scan.name && one.content === scan.content && one.plane === plane,
    );
  }

  /** Whether any picture through the box has been shown in that window. With no box, any picture at all. */
  hasShown(kind: WindowName, box?: readonly Vector[]): boolean {
    return this.stacks.some(({ shown, depths, normal }) => {
      const [low, high] = box ? reachOf(box, normal) : [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
      return depths.some((depth, at) => shown[kind]?.[at] && depth >= low && depth <= high);
    });
  }

  /** As it is sent with a review. */
  summary(): Schemas["ShownSlicesRequest"][] {
    const entries = this.stacks.flatMap(({ scan, plane, depths, shown }) =>
      Object.entries(shown).map(([window, own]) => ({
        scan,
        plane,
        window: window as WindowKind,
        of: depths.length,
        slices: runsOf(own).map(([first, end]) => [first + 1, end]),
      })),
    );
    return entries.slice(0, MOST_ENTRIES);
  }
}
