/** Removes what a database cannot store: NUL, and half of a surrogate pair. */
export const storableText = (text: string): string => text.replace(/\p{Cs}/gu, "\ufffd").replaceAll("\0", "");
