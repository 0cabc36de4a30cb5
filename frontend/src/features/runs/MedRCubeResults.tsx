/** MedRCube's measures, each of which leads to the replies behind it. */

import { Anchor, Modal, SegmentedControl, SimpleGrid, Stack } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, call, type Schemas } from "../../api/client";
import { count, number, percent } from "../../domain/vocabulary";
import { ClippedText, DataTable, Pager, TextLink } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded } from "../../ui/Loaded";
import { Section } from "../layout/Page";

export type Basis = "authors" | "reread" | "readers";
type Run = Schemas["Run"];
type Group = keyof typeof GROUPS;
interface ReplyQuery {
  run: Run;
  title: string;
  filter: Partial<Record<keyof typeof AXES, string>> & { group?: Group; misread?: boolean };
}

const AXES = { task: "Task", modality: "Modality", parts: "Anatomy", dataset: "Source" };
const GROUPS = {
  A: "A: both right",
  B: "B: only the low-level item right",
  C: "C: neither right",
  D: "D: only the high-level item right",
};
const share = (value?: number | null): string => (value == null ? "–" : percent(value));

export function MedRCubeResults({ runs, basis }: { runs: Run[]; basis: Basis }) {
  const [replyQuery, setReplyQuery] = useState<ReplyQuery>();
  const [chosen, setChosen] = useState<string>();
  const mapped = runs.find(({ name }) => name === chosen) ?? (runs[0] as Run);
  if (!runs.some(({ medrcube }) => medrcube?.overall.n))
    return (
      <EmptyState
        title="No item has been verified yet"
        hint="Make a batch of this dataset, and have it read."
      />
    );

  const link = (to: ReplyQuery, text: ReactNode) => (
    <Anchor component="button" inherit onClick={() => setReplyQuery(to)}>
      {text}
    </Anchor>
  );
  const accuracy = (to: ReplyQuery, own?: Schemas["Accuracy"]) =>
    own
      ? link(
          to,
          <>
            {share(own.accuracy)} <small className="dim">of {number(own.n)}</small>
          </>,
        )
      : "–";
  type Line = [string, (run: Run, cube: Schemas["Cube"], title: string) => ReactNode];
  const table = (heading: string, lines: Line[]) => (
    <DataTable
      key={heading}
      rows={lines.map(([id, cell]) => ({ id, cell }))}
      columns={{
        [heading]: ({ id }) => id,
        // The space keeps a run's name from being taken for a number, or for the first heading.
        ...Object.fromEntries(
          runs.map((run) => [
            ` ${run.name}`,
            ({ id, cell }: { id: string; cell: Line[1] }) => run.medrcube && cell(run, run.medrcube, id),
          ]),
        ),
      }}
    />
  );
  return (
    <>
      <SimpleGrid cols={runs.length > 3 ? 1 : 2} spacing="xl" className="run-tables">
        {table("Overall", [
          ["Accuracy", (run, { overall }, title) => accuracy({ run, title, filter: {} }, overall)],
          ["Luck rate: D / (A + D)", (_, cube) => share(cube.luck_rate)],
          ["Shortcut probability: D / (C + D)", (_, cube) => share(cube.shortcut_probability)],
          [
            "Replies that the authors' scorer misreads",
            (run, { misread }, title) => link({ run, title, filter: { misread: true } }, number(misread)),
          ],
        ])}
        {table(
          "Pairs of items on one picture",
          (Object.keys(GROUPS) as Group[]).map((group) => [
            GROUPS[group],
            (run, { groups, group_items }, title) =>
              groups[group] ? (
                <>
                  {count(groups[group], "pair")}, of{" "}
                  {link({ run, title, filter: { group } }, count(group_items[group] ?? 0, "item"))}
                </>
              ) : (
                0
              ),
          ]),
        )}
      </SimpleGrid>
      <Section
        title="Competency voxels"
        actions={
          runs.length > 1 && (
            <SegmentedControl data={runs.map(({ name }) => name)} value={mapped.name} onChange={setChosen} />
          )
        }
      >
        <HeatMap run={mapped} onPick={setReplyQuery} />
      </Section>
      <Section title="Accuracy by axis">
        <SimpleGrid cols={runs.length > 3 ? 1 : 2} spacing="xl" className="run-tables">
          {Object.entries(AXES).map(([axis, heading]) => {
            const names = runs.flatMap(({ medrcube }) => medrcube?.axes[axis]?.map(({ name }) => name) ?? []);
            return table(
              heading,
              [...new Set(names)].sort().map((name) => [
                name,
                (run, { axes }, title) =>
                  accuracy(
                    { run, title, filter: { [axis]: name } },
                    axes[axis]?.find((row) => row.name === name),
                  ),
              ]),
            );
          })}
        </SimpleGrid>
      </Section>
      {replyQuery && (
        <Modal
          opened
          size={1100}
          title={`${replyQuery.run.name} · ${replyQuery.title}`}
          onClose={() => setReplyQuery(undefined)}
        >
          <Replies {...replyQuery} basis={basis} />
        </Modal>
      )}
    </>
  );
}

function HeatMap({ run, onPick }: { run: Run; onPick(replyQuery: ReplyQuery): void }) {
  const voxels = run.medrcube?.voxels ?? [];
  const tasks = [...new Set(voxels.map(({ task }) => task))].sort();
  const rows = new Map<string, typeof voxels>();
  for (const voxel of voxels) {
    const name = `${voxel.parts} · ${voxel.modality}`;
    rows.set(name, [...(rows.get(name) ?? []), voxel]);
  }
  return (
    <div className="heat-map">
      <table>
        <thead>
          <tr>
            <td className="dim">Red: low accuracy. Blue: high</td>
            {tasks.map((task) => (
              <th key={task}>{task}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.keys()].sort().map((row) => (
            <tr key={row}>
              <th>{row}</th>
              {tasks.map((task) => {
                const voxel = rows.get(row)?.find((one) => one.task === task);
                if (!voxel) return <td key={task} />;
                const { modality, parts, accuracy, n } = voxel;
                const title = `${row} · ${task}`;
                return (
                  <td key={task}>
                    <button
                      type="button"
                      aria-label={`${title}: ${share(accuracy)} of ${number(n)}`}
                      style={{
                        background: `linear-gradient(rgb(24 100 171 / ${accuracy ?? 0}) 0 0) #a32a2a`,
                      }}
                      onClick={() => onPick({ run, title, filter: { task, modality, parts } })}
                    >
                      {share(accuracy)} <small>of {number(n)}</small>
                    </button>
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Replies({ run, filter, basis }: ReplyQuery & { basis: Basis }) {
  const [page, setPage] = useState(1);
  const params = { path: { id: run.id }, query: { ...filter, basis, page } };
  const replies = useQuery({
    queryKey: ["replies", params],
    queryFn: () => call(() => api.GET("/api/v1/runs/{id}/results/", { params })),
    placeholderData: keepPreviousData,
  });
  const judged = (correct: boolean): string => (correct ? "✓ Right" : "✕ Wrong");
  return (
    <Loaded query={replies}>
      {({ count, results }) => (
        <Stack>
          <DataTable
            rows={results}
            columns={{
              Question: ({ record, question }) => <TextLink path={`/traces/${record}`}>{question}</TextLink>,
              Reference: ({ answer }) => answer,
              Reply: ({ reply }) => <ClippedText>{reply || "(empty)"}</ClippedText>,
              "Option meant": ({ choice }) => choice ?? "No option",
              "Authors' scorer": (one) => `${judged(one.authors_correct)}${one.misread ? ", misread" : ""}`,
              ...(basis !== "authors" && {
                "This scoring": ({ correct }: Schemas["Result"]) => judged(correct),
              }),
            }}
          />
          <Pager total={count} noun="item" page={page} onChange={setPage} />
        </Stack>
      )}
    </Loaded>
  );
}
