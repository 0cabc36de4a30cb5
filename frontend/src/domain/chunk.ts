/** Decodes an inflated chunk from the server: the low then the high bytes of zigzagged differences. */
export function decodeChunk(bytes: Uint8Array): Int16Array<ArrayBuffer> {
  const values = new Int16Array(bytes.length >> 1);
  const count = values.length;
  for (let at = 0, value = 0; at < count; at++) {
    const folded = (bytes[at] as number) | ((bytes[at + count] as number) << 8);
    value = (value + ((folded >> 1) ^ -(folded & 1))) | 0;
    values[at] = value;
  }
  return values;
}
