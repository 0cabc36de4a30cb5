// Runs in the page, so that no time is spent talking to the browser's driver.
const frame = () => new Promise(requestAnimationFrame);
const large = (selector = "") => document.querySelector(`.pane[data-main=true] ${selector}`);

/** The time just after the first frame in which the condition holds has been painted. */
async function painted(condition) {
  do await frame();
  while (!condition());
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now();
}

const scanShown = () => /^(visible)?$/.test(large(".picture")?.style.visibility) && large(".scan-name").textContent;
const key = (init) => document.body.dispatchEvent(new KeyboardEvent("keydown", { bubbles: true, ...init }));

window.probes = {
  sinceNavigation: () => painted(scanShown),

  async start() {
    const start = performance.now();
    document.querySelector("a[href^='/read?']").click();
    return (await painted(scanShown)) - start;
  },

  async submit(toNextScan) {
    const now = () => (toNextScan ? scanShown() : document.querySelector("[data-trace]").dataset.trace);
    const before = now();
    key({ key: "f", code: "KeyF" });
    await painted(() => !document.querySelector(".submit").disabled);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const start = performance.now();
    key({ key: "Enter", code: "Enter", ctrlKey: true });
    return (await painted(() => now() && now() !== before)) - start;
  },

  async untilWhole() {
    const start = performance.now();
    return (await painted(() => !document.querySelector(".pane-note"))) - start;
  },

  /** From a key on a row of findings to the next row, and from the queue's button to the list. */
  async nextRow() {
    const current = () => document.querySelector(".answer-row[aria-current=true]");
    const [before, start] = [current(), performance.now()];
    key({ key: "j", code: "KeyJ" });
    return (await painted(() => current() !== before)) - start;
  },

  /** From the key that goes to a region to its picture and outline. It then goes back. */
  async goThere() {
    const start = performance.now();
    key({ key: "/", code: "Slash" });
    const taken = (await painted(() => scanShown() && large(".outline.current"))) - start;
    key({ key: "B", code: "KeyB", shiftKey: true });
    await painted(() => !large(".visit"));
    return taken;
  },

  async openList() {
    const start = performance.now();
    document.querySelector("a[href^='/read?']").click();
    return (await painted(() => document.querySelector(".answer-row"))) - start;
  },

  /** One input a frame for three seconds, counting the frames that showed a new picture. */
  async rate(kind) {
    const { left, top, width, height } = large().getBoundingClientRect();
    const label = () => large(`[data-testid=${kind === "scroll" ? "slice" : "window"}]`).textContent;
    let frames = 0;
    const start = await frame();
    for (let step = 0, last = label(); performance.now() - start < 3000; step++) {
      const phase = (step + 20) % 80;
      const at = { bubbles: true, clientX: left + width / 2, clientY: top + height / 2 };
      if (kind === "scroll") large().dispatchEvent(new WheelEvent("wheel", { ...at, deltaY: phase < 40 ? 100 : -100 }));
      else large().dispatchEvent(new PointerEvent("pointermove", { ...at, clientX: at.clientX + 10 + 2 * phase }));
      await frame();
      if (label() !== last && scanShown()) frames++;
      last = label();
    }
    return (1000 * frames) / (performance.now() - start);
  },
};
