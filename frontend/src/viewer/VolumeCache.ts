import { Store } from "../domain/store";
import { Volume } from "./Volume";

/** What the scan on screen, the one beside it and the one fetched ahead may take between them. */
const BUDGET = 640e6;
/** Enough for the first picture of the next scan, however large the present one is. */
const FIRST_PICTURE = 16e6;

/** The scans in memory: the one on screen, the next, and the last reconstruction if there is room. */
export class VolumeCache extends Store<{ nextReady: boolean }> {
  private current: Volume | null = null;
  private previous: Volume | null = null;
  private next: Volume | null = null;
  private nextId: number | null = null;

  constructor() {
    super({ nextReady: false });
  }

  show(id: number, keepPrevious: boolean): Volume {
    const held = [this.current, this.previous, this.next];
    const shown = held.find((volume) => volume?.id === id && !volume.state.fault) ?? this.watched(id, false);
    this.previous = keepPrevious && shown !== this.current ? this.current : null;
    this.current = shown;
    if (this.next?.id === id) [this.next, this.nextId] = [null, null];
    for (const volume of held) {
      if (![this.current, this.previous, this.next].includes(volume)) volume?.release();
    }
    shown.allow(Number.POSITIVE_INFINITY);
    this.share();
    return shown;
  }

  expect(id: number | null): void {
    if (id === this.nextId) return;
    this.nextId = id;
    this.drop("next");
    this.share();
  }

  clear(): void {
    this.nextId = null;
    for (const role of ["current", "previous", "next"] as const) this.drop(role);
  }

  private drop(role: "current" | "previous" | "next"): void {
    const volume = this[role];
    this[role] = null;
    volume?.release();
  }

  private watched(id: number, ahead: boolean): Volume {
    const volume = new Volume(id, ahead);
    volume.subscribe(() => queueMicrotask(() => this.share()));
    return volume;
  }

  private share(): void {
    if (!this.current) return;
    if (this.current.bytes + (this.previous?.bytes ?? 0) > BUDGET) this.drop("previous");
    const spare = Math.max(FIRST_PICTURE, BUDGET - this.current.bytes - (this.previous?.bytes ?? 0));
    if (this.next && this.next.bytesRequested > 1.1 * spare) this.drop("next");
    // The scan being read has the network to itself until all of it has arrived.
    const idle = this.current.complete || !!this.current.state.fault;
    if (idle && this.nextId !== null && this.nextId !== this.current.id)
      this.next ??= this.watched(this.nextId, true);
    this.next?.allow(idle ? spare : 0);
    const nextReady = !!this.next?.state.loaded;
    if (nextReady !== this.state.nextReady) this.set({ nextReady });
  }
}
