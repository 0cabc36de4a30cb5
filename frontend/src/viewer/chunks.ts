import type { SlabAnswer } from "./chunkWorker";

/** A worker holds on to about a quarter of what it has decoded until it ends, so none lives long. */
const SLABS_A_WORKER = 40;

class Decoder {
  private readonly worker = new Worker(new URL("./chunkWorker.ts", import.meta.url));
  private readonly waiting = new Map<number, (answer: SlabAnswer) => void>();
  private tickets = 0;

  constructor() {
    this.worker.onmessage = ({ data }: MessageEvent<{ ticket: number; answer: SlabAnswer }>) => {
      this.waiting.get(data.ticket)?.(data.answer);
      this.waiting.delete(data.ticket);
      if (this.spent && !this.waiting.size) this.worker.terminate();
    };
    // Its script did not arrive. The slabs are asked for again, which starts another.
    this.worker.onerror = () => {
      this.tickets = SLABS_A_WORKER;
      for (const resolve of this.waiting.values()) resolve({ status: 0 });
    };
  }

  get spent(): boolean {
    return this.tickets >= SLABS_A_WORKER;
  }

  fetch(url: string): Promise<SlabAnswer> {
    return new Promise((resolve) => {
      this.waiting.set(++this.tickets, resolve);
      this.worker.postMessage({ ticket: this.tickets, url });
    });
  }
}

let decoder: Decoder | undefined;

export function startSlabWorker(): Decoder {
  if (!decoder || decoder.spent) decoder = new Decoder();
  return decoder;
}

export const fetchSlab = (url: string): Promise<SlabAnswer> => startSlabWorker().fetch(url);

/** Frees the memory now. Left to the collector, two large scans would be held at once. */
export function discard(slices: readonly (Int16Array<ArrayBuffer> | undefined)[]): void {
  const buffers = [...new Set(slices.flatMap((slice) => slice?.buffer ?? []))];
  if (buffers.length) {
    new Worker(new URL("./discardWorker.ts", import.meta.url)).postMessage(buffers, buffers);
  }
}
