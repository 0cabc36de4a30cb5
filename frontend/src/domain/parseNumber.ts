export interface Bounds {
  whole?: boolean;
  min?: number;
  max?: number;
}

/** What was typed, if it is a number within the bounds. A comma groups a whole one, and is otherwise a point. */
export function parseNumber(typed: string, { whole, min = 0, max = Infinity }: Bounds): number | null {
  const text = typed.trim();
  const form = whole ? /^(\d+|[1-9]\d{0,2}(,\d{3})+)$/ : /^(\d+[.,]?\d*|[.,]\d+)$/;
  const value = Number(text.replaceAll(",", whole ? "" : "."));
  return form.test(text) && min <= value && value <= max ? value : null;
}

export const numberHint = ({ whole, min = 0, max }: Bounds): string =>
  `Enter a ${whole ? "whole " : ""}number ${max === undefined ? `of ${min} or more` : `from ${min} to ${max}`}.`;
