import { expect, test } from "vitest";
import { offersOn, takeOffers } from "./readOnce";
import { initialReview, type StageState } from "./reviewRules";

/** Takes an offer to remove each sentence in square brackets. */
function removed(marked: string): string | undefined {
  const text = marked.replace(/[[\]]/g, "");
  const offers = [...marked.matchAll(/\[(.*?)\]/g)].map(({ index, 1: sentence = "" }, at) => {
    const start = index - 2 * at;
    return {
      stage: "s",
      start,
      end: start + sentence.length,
      replacement: "",
      reasons: [],
      significant: false,
    };
  });
  const work = initialReview([{ key: "s", text }]);
  return takeOffers(work, 0, offersOn(offers, work.stages[0] as StageState)).stages[0]?.typed;
}

test.each([
  ["Lungs: Clear.\nPleura: [Fluid.]\nHeart: Normal.", "Lungs: Clear.\nHeart: Normal."],
  ["Lungs: Clear.\r\nPleura: [Fluid.]\r\nHeart: Normal.", "Lungs: Clear.\r\nHeart: Normal."],
  ["Lungs: Clear.\r\nPleura: [Fluid.]", "Lungs: Clear."],
  ["Pleura: [Fluid.] [It is small.]\nHeart: Normal.", "Heart: Normal."],
  [
    "- **Lungs:** Clear.\n- **Pleura:** [Fluid.]\n- **Heart:** Normal.",
    "- **Lungs:** Clear.\n- **Heart:** Normal.",
  ],
  ["Lungs: Clear. Pleura: [Fluid.] Heart: Normal.", "Lungs: Clear. Heart: Normal."],
  ["Lungs: Clear. Pleura: [Fluid.]", "Lungs: Clear."],
  ["Lungs: Clear.\n\nPleura: [Fluid.]\n\nHeart: Normal.", "Lungs: Clear.\n\nHeart: Normal."],
  [
    "### Lungs\nClear.\n\n### Pleura\n- [Fluid.]\n\n### Heart\nNormal.",
    "### Lungs\nClear.\n\n### Heart\nNormal.",
  ],
  ["**Lungs:**\n- Clear.\n**Pleura:**\n- [Fluid.]", "**Lungs:**\n- Clear."],
  ["Pleura:\n- [Fluid.]\nHeart:\n- Normal.", "Heart:\n- Normal."],
  [
    "| Lungs | Clear. |\n| Pleura | [Fluid.] |\n| Heart | Normal. |",
    "| Lungs | Clear. |\n| Heart | Normal. |",
  ],
])("a label with nothing left under it goes too: %j", (marked, left) => {
  expect(removed(marked)).toBe(left);
});

test.each([
  ["Pleura: [Fluid.] No air.", "Pleura: No air."],
  ["Pleura: No air. [Fluid.]\nHeart: Normal.", "Pleura: No air.\nHeart: Normal."],
  ["Right lung: [Fluid.]\nA nodule.", "Right lung:\nA nodule."],
  ["Right lung: [Fluid.]\nUpper lobe: A nodule.", "Right lung:\nUpper lobe: A nodule."],
  ["Lungs: [Fluid.]\n  - Airways: Open.", "Lungs:\n  - Airways: Open."],
  ["### Pleura\n- [Fluid.]\n- No air.", "### Pleura\n- No air."],
  ["## Chest\n[Fluid.]\n### Lungs\nClear.", "## Chest\n### Lungs\nClear."],
])("a label that other words need stays: %j", (marked, left) => {
  expect(removed(marked)).toBe(left);
});
