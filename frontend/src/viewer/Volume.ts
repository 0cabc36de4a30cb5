import { ApiError, api, call, errorOf, pause, type Schemas, signedInAgain } from "../api/client";
import type { Voxels } from "../domain/reslice";
import { Store } from "../domain/store";
import { discard, fetchChunk, startChunkWorker } from "./chunks";
import { VolumeAnatomy } from "./VolumeAnatomy";

export type Scan = Schemas["Volume"] & Voxels;

interface State {
  /** Replaced whenever slices arrive. */
  scan: Scan | null;
  loaded: number;
  /** How far a worker has got with preparing it. */
  preparing: number | null;
  offline: boolean;
  fault: string | null;
}

const NOTHING: State = { scan: null, loaded: 0, preparing: null, offline: false, fault: null };
const LANES = 2;
/** Of a scan that is fetched ahead, the chunks this near to the first picture are decoded at once. */
const NEAR = 1;
const ANNOUNCE_MS = 120;

export const middleOf = (count: number): number => count >> 1;

/** One scan's voxels, fetched from the slice in view outward. */
export class Volume extends Store<State> {
  private slices: (Int16Array<ArrayBuffer> | undefined)[] = [];
  private requested = new Set<number>();
  /** Chunks of a scan that is not on screen yet. They take a third of the memory until they are decoded. */
  private compressed = new Map<number, ArrayBuffer>();
  private inFlight = 0;
  private inView: number | null = null;
  private announcing: number | undefined;
  /** Incremented so that the responses to earlier requests are ignored. */
  private generation = 0;
  private allowance = 0;
  readonly regions: VolumeAnatomy;

  constructor(
    readonly id: number,
    private ahead: boolean,
  ) {
    super(NOTHING);
    this.regions = new VolumeAnatomy(id);
    startChunkWorker();
    void this.describe();
  }

  get bytes(): number {
    const grid = this.state.scan?.grids.axial;
    return grid ? 2 * grid.width * grid.height * grid.count : 0;
  }

  /** What the chunks that it has asked for take, once decoded. */
  get bytesRequested(): number {
    const { scan } = this.state;
    return scan ? (this.bytes * this.requested.size) / Math.ceil(this.slices.length / scan.slab_slices) : 0;
  }

  get complete(): boolean {
    return this.state.loaded === this.state.scan?.grids.axial.count;
  }

  /** Lets it take up to this much memory. */
  allow(bytes: number): void {
    this.allowance = bytes;
    this.ahead &&= Number.isFinite(bytes);
    if (!this.ahead) for (const chunk of this.compressed.keys()) this.requested.delete(chunk);
    this.fetchMore();
  }

  look(slice: number): void {
    this.inView = slice;
    this.fetchMore();
  }

  reload(): void {
    this.release();
    void this.describe();
  }

  release(): void {
    const { slices } = this;
    this.generation++;
    this.slices = [];
    this.requested = new Set();
    this.compressed = new Map();
    this.inFlight = 0;
    this.regions.release();
    this.set(NOTHING);
    discard(slices);
  }

  private async describe(): Promise<void> {
    const generation = this.generation;
    while (generation === this.generation) {
      const params = { path: { id: this.id }, query: { ahead: this.ahead } };
      const answer = await call(() => api.GET("/api/v1/scans/{id}/volume/", { params })).catch(
        (e: ApiError) => e,
      );
      if (generation !== this.generation) return;
      if (answer instanceof ApiError) {
        if (!answer.transient) return this.set({ fault: answer.message });
        this.set({ offline: true });
      } else if ("grids" in answer) {
        this.slices = Array.from({ length: answer.grids.axial.count });
        this.set({ ...NOTHING, scan: { ...answer, slices: [...this.slices] } });
        return this.fetchMore();
      } else {
        this.set({ preparing: answer.progress, offline: false });
      }
      await pause(this.ahead || this.state.offline ? 1000 : 200);
    }
  }

  private fetchMore(): void {
    const { scan, fault } = this.state;
    if (!scan || fault) return;
    const count = Math.ceil(this.slices.length / scan.slab_slices);
    const inView = Math.floor((this.inView ?? middleOf(this.slices.length)) / scan.slab_slices);
    for (let step = 0; step < 2 * count && this.requested.size < count; step++) {
      const chunk = inView + (step % 2 ? (step + 1) / 2 : -step / 2);
      if (chunk < 0 || chunk >= count || this.requested.has(chunk)) continue;
      // The chunk in view may use an extra connection, and other chunks are held back while it is missing.
      const lanes = chunk === inView ? LANES + 1 : this.slices[inView * scan.slab_slices] ? LANES : 1;
      if (this.inFlight >= lanes || (this.requested.size + 1) * (this.bytes / count) > this.allowance) return;
      void this.fetch(scan, chunk, !this.ahead || Math.abs(chunk - inView) <= NEAR);
    }
  }

  private async fetch(scan: Scan, chunk: number, decode: boolean): Promise<void> {
    const generation = this.generation;
    const { width, height, count } = scan.grids.axial;
    const first = chunk * scan.slab_slices;
    const held = Math.min(scan.slab_slices, count - first);
    this.requested.add(chunk);
    this.inFlight++;
    for (let check = ""; generation === this.generation; ) {
      const source =
        this.compressed.get(chunk) ?? `/api/v1/scans/${this.id}/slabs/${scan.content}/${chunk}${check}`;
      this.compressed.delete(chunk);
      const { status, values, compressed, body } = await fetchChunk({ source, decode });
      if (generation !== this.generation) return;
      if (compressed) {
        this.compressed.set(chunk, compressed);
        this.inFlight--;
        this.findRegions(scan);
        // The scan may have come on screen meanwhile.
        return this.allow(this.allowance);
      }
      if (values?.length === held * width * height) {
        for (let at = 0; at < held; at++) {
          this.slices[first + at] = values.subarray(at * width * height, (at + 1) * width * height);
        }
        this.inFlight--;
        this.announce(chunk === Math.floor((this.inView ?? first) / scan.slab_slices));
        return this.fetchMore();
      }
      const error = errorOf(status, body);
      if (error.code === "changed") return this.reload();
      if (status === 401) await signedInAgain();
      else if (status >= 400 && !error.transient) return this.set({ fault: error.message });
      else {
        check = status === 200 ? "?check=true" : "";
        this.set({ offline: error.transient });
        await pause(error.transient ? 1500 : 300);
      }
    }
  }

  /** Every update reslices the other planes, so chunks that are out of view are announced together. */
  private announce(now: boolean): void {
    if (!now && this.slices.includes(undefined)) {
      this.announcing ??= setTimeout(() => this.announce(true), ANNOUNCE_MS);
      return;
    }
    clearTimeout(this.announcing);
    this.announcing = undefined;
    const { scan } = this.state;
    const loaded = this.slices.filter(Boolean).length;
    if (scan) this.set({ scan: { ...scan, slices: [...this.slices] }, loaded, offline: false });
    if (scan) this.findRegions(scan);
  }

  /** Finding them takes a worker's time, which must not be taken from the pictures, so it waits for all of those. */
  private findRegions({ content, slab_slices }: Scan): void {
    if (this.slices.every((slice, at) => slice || this.compressed.has(Math.floor(at / slab_slices))))
      void this.regions.load(content);
  }
}
