/** Fetches and decodes chunks in a web worker, so that scrolling stays smooth while a scan loads. */

import { decodeChunk } from "../domain/chunk";

export interface ChunkResponse {
  status: number;
  values?: Int16Array<ArrayBuffer>;
  body?: unknown;
}

async function load(url: string): Promise<ChunkResponse> {
  const response = await fetch(url, { signal: AbortSignal.timeout(120_000) });
  if (response.status !== 200)
    return { status: response.status, body: await response.json().catch(() => null) };
  // Inflating here, and not by Content-Encoding, is what checks gzip's checksum.
  const inflated = new Response(response.body?.pipeThrough(new DecompressionStream("gzip")));
  const bytes = await inflated.arrayBuffer().catch(() => null);
  return { status: 200, values: bytes ? decodeChunk(new Uint8Array(bytes)) : undefined };
}

self.onmessage = async ({ data: { ticket, url } }: MessageEvent<{ ticket: number; url: string }>) => {
  const answer = await load(url).catch((): ChunkResponse => ({ status: 0 }));
  postMessage({ ticket, answer }, { transfer: answer.values ? [answer.values.buffer] : [] });
};
