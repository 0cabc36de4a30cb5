import type { ChunkRequest, ChunkResponse } from "./chunkWorker";

/** A worker holds on to about a quarter of what it has decoded until it ends, so none lives long. */
const CHUNKS_PER_WORKER = 40;

class Decoder {
  private readonly worker = new Worker(new URL("./chunkWorker.ts", import.meta.url));
  private readonly waiting = new Map<number, (answer: ChunkResponse) => void>();
  private tickets = 0;

  constructor() {
    this.worker.onmessage = ({ data }: MessageEvent<{ ticket: number; answer: ChunkResponse }>) => {
      this.waiting.get(data.ticket)?.(data.answer);
      this.waiting.delete(data.ticket);
      if (this.spent && !this.waiting.size) this.worker.terminate();
    };
    // Its script did not arrive. The chunks are requested again, which starts a new worker.
    this.worker.onerror = () => {
      this.tickets = CHUNKS_PER_WORKER;
      for (const resolve of this.waiting.values()) resolve({ status: 0 });
    };
  }

  get spent(): boolean {
    return this.tickets >= CHUNKS_PER_WORKER;
  }

  fetch(request: ChunkRequest): Promise<ChunkResponse> {
    return new Promise((resolve) => {
      this.waiting.set(++this.tickets, resolve);
      this.worker.postMessage(
        { ticket: this.tickets, request },
        typeof request.source === "string" ? [] : [request.source],
      );
    });
  }
}

let decoder: Decoder | undefined;

export function startChunkWorker(): Decoder {
  if (!decoder || decoder.spent) decoder = new Decoder();
  return decoder;
}

export const fetchChunk = (request: ChunkRequest): Promise<ChunkResponse> =>
  startChunkWorker().fetch(request);

/** Frees the memory now. Left to the collector, two large scans would be held at once. */
export function discard(slices: readonly (Int16Array<ArrayBuffer> | undefined)[]): void {
  const buffers = [...new Set(slices.flatMap((slice) => slice?.buffer ?? []))];
  if (buffers.length) {
    new Worker(new URL("./discardWorker.ts", import.meta.url)).postMessage(buffers, buffers);
  }
}
