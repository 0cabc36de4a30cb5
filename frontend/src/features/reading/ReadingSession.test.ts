import * as fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { acceptRest, changeStage, judge, type, verdictsOf } from "../../domain/reviewRules";
import { type Opened, ReadingSession } from "./ReadingSession";

// The API client and the open drafts use these as soon as they are imported.
vi.hoisted(() => {
  const Absolute = Request;
  vi.stubGlobal(
    "Request",
    class extends Absolute {
      constructor(path: string, options: RequestInit) {
        super(`http://site.invalid${path}`, options);
      }
    },
  );
  vi.stubGlobal("document", { cookie: "" });
  vi.stubGlobal("addEventListener", () => {});
  vi.stubGlobal("removeEventListener", () => {});
});

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const STAGES = ["observation", "answer"].map((key) => ({ key, text: `The ${key}.` }));
const settle = (milliseconds = 5000) => vi.advanceTimersByTimeAsync(milliseconds);
let readers = 0;

/** A reader's session, and a server that has assigned them traces 1 to 3, all on one scan. */
function reading(options: { readOnce?: boolean; practice?: boolean; stepByStep?: boolean } = {}) {
  const traces = [1, 2, 3].map((id) => ({
    id,
    mark: "open",
    revision: 0,
    review: null as unknown,
    draft: null as unknown,
    revealed: options.stepByStep ? 1 : STAGES.length,
  }));
  type Trace = (typeof traces)[number];
  const server = {
    traces,
    submitted: [] as number[],
    toAmend: [] as number[],
    accepted: [] as unknown[],
    down: false,
    delayOf: (_id: number): number => 50,
  };
  const assignment = ({ id, mark, revision, review, draft, revealed }: Trace) => ({
    id,
    revision,
    review,
    draft,
    state: mark === "open" ? "open" : "submitted",
    record: { stages: STAGES.slice(0, revealed), held_back: STAGES.length - revealed },
    scans: [{ status: "ready" }],
    batch: { id: 1, state: "open", practice: !!options.practice, done: server.submitted.length },
    same_scan: server.traces.map(({ id, mark }) => ({ id, mark })),
    expected: options.practice && review ? [] : null,
    read_once: options.readOnce ? { accepted: server.accepted, to_amend: server.toAmend } : null,
  });
  const answer = (name: string, action: string, body: Record<string, unknown>): Response => {
    if (!name) return Response.json({ results: [...server.submitted].reverse().map((id) => ({ id })) });
    const trace = server.traces.find(({ id, mark }) => (name === "next" ? mark === "open" : id === +name));
    if (!trace && name === "next") return new Response(null, { status: 204 });
    if (!trace) return Response.json({ detail: "Not yours.", code: "not_found" }, { status: 404 });
    if (action === "draft") {
      trace.draft = { version: Number(body.base_version) + 1, content: body.content };
      return Response.json(trace.draft);
    }
    if (action === "reveal") trace.revealed = Number(body.stages);
    if (action === "submit") {
      const mark = JSON.stringify(body.verdicts).includes('"edit"') ? "edited" : "accepted";
      Object.assign(trace, { mark, revision: trace.revision + 1, review: body, draft: null });
      server.submitted.push(trace.id);
    }
    return Response.json(assignment(trace));
  };
  vi.stubGlobal("fetch", async (request: Request) => {
    if (server.down) throw new TypeError("Failed to fetch");
    const [name = "", action = ""] = new URL(request.url).pathname.split("/").slice(4);
    const response = answer(name, action, JSON.parse((await request.text()) || "{}"));
    await new Promise((resolve) => setTimeout(resolve, server.delayOf(+name)));
    return response;
  });

  const paths: string[] = [];
  const session = new ReadingSession(`reader-${++readers}`, (path) => paths.push(path));
  const opened = () => session.state.opened as Opened;
  const submit = (correction?: string): void => {
    const { draft } = opened();
    const edited =
      correction && changeStage(type(draft.state.work, 0, correction), 0, { reasons: ["other"] });
    draft.change(edited ? judge(edited, 1, "accept") : acceptRest(draft.state.work));
    draft.send({ verdicts: verdictsOf(draft.state.work), comment: "" } as Parameters<typeof draft.send>[0]);
  };
  return { server, session, paths, opened, submit };
}

async function started(options?: Parameters<typeof reading>[0]) {
  const all = reading(options);
  void all.session.next();
  await settle();
  return all;
}

test("each submission leads to the next trace, and the last one to the queue", async () => {
  const { server, paths, submit } = await started();
  for (const _ of server.traces) {
    submit();
    await settle();
  }
  expect(paths).toEqual(["/read/1", "/read/2", "/read/3", "/queue"]);
  expect(server.submitted).toEqual([1, 2, 3]);
});

test("a prefetched trace is shown as soon as the submission is answered, and is then refreshed", async () => {
  const { opened, submit } = await started();
  submit();
  await settle(60);
  expect(opened().assignment).toMatchObject({ id: 2, batch: { done: 0 } });
  await settle();
  expect(opened().assignment).toMatchObject({ id: 2, batch: { done: 1 } });
});

test("a trace stays on screen until its submission is answered, and is sent once", async () => {
  const { server, opened, submit } = await started();
  server.down = true;
  submit();
  submit();
  await settle();
  expect([opened().assignment.id, opened().draft.state.offline]).toEqual([1, true]);
  server.down = false;
  await settle();
  expect([opened().assignment.id, server.submitted]).toEqual([2, [1]]);
});

test.each([
  ["is replaced if the reader has not begun it", false, 3],
  ["stays if the reader has begun it", true, 2],
])("a prefetched trace that was reassigned %s", async (_, begun, shown) => {
  const { server, opened, submit } = await started();
  server.traces.splice(1, 1);
  submit();
  await settle(60);
  if (begun) opened().draft.change(judge(opened().draft.state.work, 0, "accept"));
  await settle();
  expect(opened().assignment.id).toBe(shown);
});

test("after a correction, the next trace never shows the corrected statement as accepted", async () => {
  const { server, session, opened, submit } = reading({ readOnce: true });
  server.accepted = ["a statement"];
  void session.next();
  await settle();
  const shown: unknown[] = [];
  session.subscribe(() => shown.push(opened().assignment.read_once?.accepted));
  server.accepted = [];
  submit("Corrected.");
  await settle();
  expect([opened().assignment.id, shown.flat()]).toEqual([2, []]);
});

test("at the end of a scan, each earlier trace that a correction affects comes back once", async () => {
  const { server, session, paths, submit } = await started({ readOnce: true });
  server.toAmend = [1, 2];
  for (const correction of [undefined, undefined, "Corrected."]) {
    submit(correction);
    await settle();
  }
  for (const _ of server.toAmend) {
    void session.advance();
    await settle();
  }
  expect(paths.slice(3)).toEqual(["/read/1", "/read/2", "/queue"]);
});

test("a practice trace stays open to show the answer key", async () => {
  const { opened, submit } = await started({ practice: true });
  submit();
  await settle();
  expect(opened().assignment).toMatchObject({ id: 1, expected: [] });
});

test("revealing a stage keeps the verdicts on earlier ones", async () => {
  const { session, opened } = await started({ stepByStep: true });
  opened().draft.change(acceptRest(opened().draft.state.work));
  void session.reveal();
  await settle();
  expect(opened().draft.state.work.stages.map(({ verdict }) => verdict)).toEqual(["accept", null]);
});

test("Back goes through submitted traces from the latest, and stops at the first", async () => {
  const { session, paths, submit } = await started();
  for (const step of [submit, submit, session.back, session.back, session.back]) {
    void step.call(session);
    await settle();
  }
  expect(paths.slice(3)).toEqual(["/read/2", "/read/1", "/read/1"]);
});

test("a trace opens once the connection returns, and a refusal leaves the open one on screen", async () => {
  const { server, session, opened } = reading();
  server.down = true;
  void session.open(2);
  await settle();
  expect(session.state).toMatchObject({ opened: null, error: { status: 0 } });
  server.down = false;
  await settle();
  expect([opened().assignment.id, session.state.error]).toEqual([2, null]);
  void session.open(9);
  await settle();
  expect([opened().assignment.id, session.state.error?.message]).toEqual([2, "Not yours."]);
});

test("a response that arrives after the reader has left does not bring them back", async () => {
  const { session, paths } = reading();
  void session.next();
  session.leave();
  await settle();
  expect(paths).toEqual([]);
});

test("the trace that was asked for last is shown, in whatever order the responses arrive", () => {
  const click = fc.record({ id: fc.integer({ min: 1, max: 3 }), delay: fc.nat(400), pause: fc.nat(200) });
  const property = fc.property(fc.array(click, { minLength: 2, maxLength: 6 }), async (clicks) => {
    const { server, session, paths, opened } = reading();
    for (const { id, delay, pause } of clicks) {
      server.delayOf = () => delay;
      void session.open(id);
      await settle(pause);
    }
    await settle();
    const last = clicks.at(-1)?.id;
    expect([opened().assignment.id, paths.at(-1)]).toEqual([last, `/read/${last}`]);
  });
  return fc.assert(property, { seed: 1, numRuns: 40 });
});
