/** Fetches and decodes chunks in a web worker, so that scrolling stays smooth while a scan loads. */

import { decodeChunk } from "../domain/chunk";

export interface ChunkRequest {
  /** Its address, or its compressed bytes if they were fetched ahead. */
  source: string | ArrayBuffer;
  decode: boolean;
}

export interface ChunkResponse {
  status: number;
  values?: Int16Array<ArrayBuffer>;
  compressed?: ArrayBuffer;
  body?: unknown;
}

async function load({ source, decode }: ChunkRequest): Promise<ChunkResponse> {
  const response =
    typeof source === "string"
      ? await fetch(source, { signal: AbortSignal.timeout(120_000) })
      : new Response(source);
  if (response.status !== 200)
    return { status: response.status, body: await response.json().catch(() => null) };
  if (!decode) return { status: 200, compressed: await response.arrayBuffer() };
  // Inflating here, and not by Content-Encoding, is what checks gzip's checksum.
  const inflated = new Response(response.body?.pipeThrough(new DecompressionStream("gzip")));
  const bytes = await inflated.arrayBuffer().catch(() => null);
  return { status: 200, values: bytes ? decodeChunk(new Uint8Array(bytes)) : undefined };
}

self.onmessage = async ({
  data: { ticket, request },
}: MessageEvent<{ ticket: number; request: ChunkRequest }>) => {
  const answer = await load(request).catch((): ChunkResponse => ({ status: 0 }));
  const buffer = answer.values?.buffer ?? answer.compressed;
  postMessage({ ticket, answer }, { transfer: buffer ? [buffer] : [] });
};
