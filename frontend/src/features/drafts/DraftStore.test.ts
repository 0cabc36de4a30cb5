import * as fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../../api/client";
import { initialReview, type ReviewState, type, verdictsOf } from "../../domain/reviewRules";
import { DraftStore } from "./DraftStore";
import { reviewWork, type TraceOnServer } from "./reviewWork";

const STAGES = [{ key: "task", text: "Task." }];
type Request = { id: number; revision: number; work: ReviewState };
let storage: Record<string, string>;

beforeEach(() => {
  vi.useFakeTimers();
  storage = Object.create({
    getItem: (key: string) => storage[key] ?? null,
    setItem: (key: string, value: string) => void Object.assign(storage, { [key]: value }),
    removeItem: (key: string) => delete storage[key],
  });
  vi.stubGlobal("localStorage", storage);
  vi.stubGlobal("addEventListener", () => {});
  vi.stubGlobal("removeEventListener", () => {});
});
afterEach(() => vi.useRealTimers());

/** The rules of reviews/drafts.py and submission.py. tests/browser runs the same steps against the real ones. */
class Site {
  now: TraceOnServer = { stages: STAGES, revision: 0, review: null, draft: null };
  readonly answered = new Set<number>();

  private check(revision: number, version: number): void {
    if (revision !== this.now.revision) throw new ApiError("", 409, "stale");
    if (this.now.draft && this.now.draft.version !== version) throw new ApiError("", 409, "draft_changed");
  }

  save(content: unknown, version: number, revision: number): { version: number } {
    this.check(revision, version);
    this.now = { ...this.now, draft: { version: version + 1, content } };
    return { version: version + 1 };
  }

  send({ id, revision, work }: Request, version: number): void {
    if (this.answered.has(id)) return;
    this.check(revision, version);
    this.answered.add(id);
    const review = { verdicts: verdictsOf(work), comment: "" };
    this.now = { stages: STAGES, revision: revision + 1, review, draft: null };
  }
}

type Link = "up" | "down" | "loses answers" | "late" | "closed";
const wait = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const textOf = (work?: ReviewState): string => work?.stages[0]?.typed ?? "";
let requests = 0;

class Tab {
  link: Link = "up";
  readonly draft: DraftStore<Request>;

  constructor(
    site: Site,
    readonly computer = "work",
    now = site.now,
  ) {
    const over = async <Answer>(act: () => Answer): Promise<Answer> => {
      const { link } = this;
      if (link === "closed") return new Promise(() => {});
      await wait(100);
      if (link === "late") setTimeout(() => void Promise.resolve().then(act).catch(String), 5000);
      const answer = link === "up" || link === "loses answers" ? Promise.resolve().then(act) : null;
      await Promise.allSettled([answer, wait(100)]);
      if (this.link === "closed") return new Promise(() => {});
      if (!answer || link !== "up") throw new ApiError("", 0, "error");
      return answer;
    };
    this.draft = new DraftStore<Request>(computer, reviewWork(now), {
      gone: "",
      fetch: () => over(() => reviewWork(site.now)),
      save: (...given) => over(() => site.save(...given)),
      send: (...given) => over(() => site.send(...given)),
    });
  }

  get text(): string {
    return textOf(this.draft.state.work);
  }

  type(words: string): this {
    this.draft.change(type(this.draft.state.work, 0, `${this.text} ${words}`));
    return this;
  }

  submit(): void {
    this.draft.send({ id: ++requests, revision: this.draft.revision, work: this.draft.state.work });
  }

  goes(link: Link): this {
    this.link = link;
    return this;
  }
}

const settle = () => vi.advanceTimersByTimeAsync(10_000);

test("of two tabs that both changed a draft, the reader chooses", async () => {
  const site = new Site();
  const first = new Tab(site).type("shared");
  await settle();
  const second = new Tab(site);
  first.type("left");
  await settle();
  second.type("right");
  await settle();
  expect(textOf(second.draft.state.conflict?.other.work)).toBe("Task. shared left");
  second.draft.choose("mine");
  await settle();
  expect([new Tab(site).text, Object.keys(storage)]).toEqual(["Task. shared right", []]);
});

test("work kept only here survives a second tab, and two tabs that go on from it one after the other agree", async () => {
  const site = new Site();
  const first = new Tab(site).goes("down").type("offline");
  const second = new Tab(site).goes("down").type("more");
  await settle();
  expect(new Tab(site).goes("closed").text).toBe("Task. offline more");
  first.goes("up");
  second.goes("up");
  await settle();
  for (const { text, draft } of [first, second, new Tab(site)])
    expect([text, draft.state.saved, draft.state.conflict]).toEqual(["Task. offline more", true, null]);
});

test("a lost answer, or a reload during a save, raises no question", async () => {
  const site = new Site();
  const tab = new Tab(site).goes("loses answers").type("one");
  await settle();
  tab.type("two").goes("closed");
  const reloaded = new Tab(site).type("three");
  await settle();
  expect([reloaded.draft.state.saved, new Tab(site).text]).toEqual([true, "Task. one two three"]);
});

test("submitting does not pass over another tab's draft, saved or not", async () => {
  for (const link of ["up", "down"] as const) {
    const site = new Site();
    const first = new Tab(site, link).type("mine");
    await settle();
    new Tab(site, link).goes(link).type("theirs");
    await settle();
    first.submit();
    await settle();
    expect([site.now.revision, textOf(first.draft.state.conflict?.other.work)]).toEqual([
      0,
      "Task. mine theirs",
    ]);
  }
});

test("a draft that another client rewrote is not taken for one's own", async () => {
  const site = new Site();
  const tab = new Tab(site).type("mine");
  await settle();
  site.save(
    { ...(site.now.draft?.content as object), work: type(initialReview(STAGES), 0, "Script.") },
    1,
    0,
  );
  tab.type("more");
  await settle();
  expect(textOf(tab.draft.state.conflict?.other.work)).toBe("Script.");
});

test("what release 0.2.0 left in a browser is saved, or sent", async () => {
  const work = type(initialReview(STAGES), 0, "Kept.");
  const [saved, ruled, sent] = [new Site(), new Site(), new Site()];
  saved.save({ work: type(work, 0, "Kep"), seconds: 3 }, 0, 0);
  storage["work a 1"] = JSON.stringify({ revision: 0, version: 1, seconds: 4, work });
  storage["ruling a 1"] = JSON.stringify(work);
  storage["work a 12"] = JSON.stringify({
    revision: 0,
    version: 0,
    work,
    request: { id: 0, revision: 0, work },
  });
  const tabs = [new Tab(saved, "work a 1"), new Tab(ruled, "ruling a 1"), new Tab(sent, "work a 12")];
  await settle();
  expect(tabs.map(({ draft }) => [draft.state.saved, draft.seconds])).toEqual([
    [true, 4],
    [true, 0],
    [true, 0],
  ]);
  expect([saved, ruled, sent].map((site) => new Tab(site).text)).toEqual(["Kept.", "Kept.", "Kept."]);
  expect([sent.now.revision, Object.keys(storage)]).toEqual([1, []]);
});

test("stages that are held back stay in the draft", async () => {
  const site = new Site();
  const work = type(initialReview([...STAGES, { key: "answer", text: "Answer." }]), 1, "Edited.");
  site.save({ work }, 0, 0);
  new Tab(site).type("more");
  await settle();
  expect(JSON.stringify(site.now.draft)).toMatch(/Task\. more.*Edited\./);
});

test("typing survives a reload before the server has it, and then reaches another computer", async () => {
  const site = new Site();
  new Tab(site).goes("closed").type("half a thought");
  expect([new Tab(site).text, site.now.draft]).toEqual(["Task. half a thought", null]);
  await settle();
  expect(new Tab(site, "home").text).toBe("Task. half a thought");
});

test("a submission whose response was lost is sent again as the same request", async () => {
  const site = new Site();
  const tab = new Tab(site).type("final").goes("loses answers");
  tab.submit();
  await settle();
  expect([site.now.revision, tab.draft.state.sent]).toEqual([1, false]);
  tab.goes("up");
  await settle();
  expect([site.now.revision, tab.draft.state.sent, Object.keys(storage)]).toEqual([1, true, []]);
});

test("when the browser's storage is full, work is at risk only until the server has it", async () => {
  Object.getPrototypeOf(storage).setItem = () => {
    throw new Error("Quota exceeded");
  };
  const site = new Site();
  const tab = new Tab(site).type("kept");
  expect(tab.draft.atRisk).toBe(true);
  await settle();
  expect([tab.draft.atRisk, new Tab(site).text]).toEqual([false, "Task. kept"]);
});

const COMPUTERS = ["desk", "laptop"];
const ACTIONS = { reload: 2, "open a tab": 2, "change the link": 3, submit: 1, choose: 5, type: 7 };
const steps = fc.array(
  fc.record({
    tab: fc.nat(),
    action: fc.oneof(
      ...Object.entries(ACTIONS).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight })),
    ),
    computer: fc.constantFrom("desk", "desk", ...COMPUTERS),
    link: fc.constantFrom<Link>("up", "up", "down", "loses answers", "late"),
    keepsMine: fc.boolean(),
    pause: fc.constantFrom(0, 150, 450, 3000),
  }),
  { minLength: 1, maxLength: 80, size: "max" },
);

test("no word is lost unless the reader chose a version without it", () => {
  const property = fc.property(steps, async (steps) => {
    vi.clearAllTimers();
    for (const key of Object.keys(storage)) delete storage[key];
    const [site, owed] = [new Site(), new Set<string>()];
    const tabs = [new Tab(site, "desk")];
    const choose = ({ draft, text }: Tab, keepsMine: boolean): void => {
      const other = textOf(draft.state.conflict?.other.work);
      const [kept, dropped] = keepsMine ? [text, other] : [other, text];
      for (const word of dropped.split(" ")) if (!kept.includes(word)) owed.delete(word);
      draft.choose(keepsMine ? "mine" : "other");
    };
    const missing = (held: string): string[] => [...owed].filter((word) => !held.includes(word));

    for (const [number, { action, ...step }] of steps.entries()) {
      const at = step.tab % tabs.length;
      const tab = tabs[at] as Tab;
      if (tab.draft.state.sent || action === "reload") tabs[at] = new Tab(site, tab.goes("closed").computer);
      else if (action === "open a tab") tabs.push(new Tab(site, step.computer));
      else if (action === "change the link") tab.goes(step.link);
      else if (action === "submit") tab.submit();
      else if (action === "choose" && tab.draft.state.conflict) choose(tab, step.keepsMine);
      else if (!tab.draft.state.sending) {
        owed.add(`<${number}>`);
        tab.type(`<${number}>`);
      }
      await vi.advanceTimersByTimeAsync(step.pause);
      expect(missing(JSON.stringify([site.now, Object.values(storage)]))).toEqual([]);
    }

    for (const tab of tabs) tab.goes("closed");
    for (const computer of COMPUTERS) {
      for (let tab = new Tab(site, computer), turn = 0; turn < 15; turn++) {
        await settle();
        if (tab.draft.state.conflict) choose(tab, !!steps[turn % steps.length]?.keepsMine);
        if (tab.draft.state.sent) tab = new Tab(site, computer);
      }
    }
    expect([missing(JSON.stringify(site.now)), Object.keys(storage)]).toEqual([[], []]);
  });
  return fc.assert(property, { seed: 1, numRuns: 100 });
});
