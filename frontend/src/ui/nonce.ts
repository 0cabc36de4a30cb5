/** The content security policy takes an inline style sheet only if it is marked with this. */
export const styleNonce = (): string =>
  document.querySelector<HTMLElement>("meta[name=style-nonce]")?.nonce ?? "";
