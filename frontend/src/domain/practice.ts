import type { SentVerdict } from "./reviewRules";

const faulted = (verdicts: readonly SentVerdict[]): string[] =>
  verdicts.filter(({ reasons }) => reasons?.some((reason) => reason !== "wording")).map(({ stage }) => stage);

/** How a practice read compares with the answer key, by the rule that the admin's figures use. */
export function comparison(given: readonly SentVerdict[], expected: readonly SentVerdict[]): string {
  const [found, errors] = [faulted(given), faulted(expected)];
  if (!errors.length)
    return found.length
      ? "You marked an error, but the answer key has none in this trace."
      : "✓ You found no error, and the answer key has none either.";
  return errors.some((stage) => found.includes(stage))
    ? "✓ You found the error. The answer key's verdicts are under each stage."
    : "You missed an error. The answer key's verdicts are under each stage.";
}
