import { NativeSelect, Progress, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { api, byId, call, type Schemas } from "../../api/client";
import { count, day, duration, when } from "../../domain/vocabulary";
import { DataTable, TextLink } from "../../ui/DataTable";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { usePeople } from "../accounts/PeoplePage";
import { Section } from "../layout/Page";
import { TraceCountLink, traceListUrl } from "./TraceCountLink";

type Batch = Schemas["BatchDetail"];

const assignmentCount =
  (state: "open" | "submitted" | "skipped", about: string) => (row: Schemas["ReaderProgress"]) => (
    <TraceCountLink
      tag={`work:${state}:${row.username ?? ""}`}
      about={row.username ? `${about} ${row.username}` : `Traces that need ${count(row.open, "more review")}`}
      count={row[state]}
    />
  );

export function Readers({ batch }: { batch: Batch }) {
  return (
    <Section title="Readers">
      <DataTable
        rows={batch.by_reader.map((row) => ({ ...row, id: row.username ?? "" }))}
        columns={{
          Reader: ({ username }) =>
            username ? (
              <TextLink path={traceListUrl(`reader:${username}`, `Given to ${username}`)}>
                {username}
              </TextLink>
            ) : (
              <span className="dim">Unclaimed</span>
            ),
          Progress: ({ username, open, submitted, skipped, unread }) =>
            username && (
              <Progress
                aria-label={`Progress of ${username}`}
                w={140}
                value={(100 * (submitted + skipped + unread)) / (open + submitted + skipped + unread || 1)}
              />
            ),
          Submitted: assignmentCount("submitted", "Submitted by"),
          Skipped: assignmentCount("skipped", "Skipped by"),
          Remaining: assignmentCount("open", "Left for"),
          "Reading time": (row) => (row.active_seconds ? duration(row.active_seconds) : "–"),
          "Per trace": (row) => (row.seconds_a_trace ? duration(row.seconds_a_trace) : "–"),
          "Last read": (row) => (row.last_submitted_at ? when(row.last_submitted_at) : "–"),
          "Expected finish": ({ expected_finish: finish }) => (
            <Text inherit c={finish && batch.due && finish > batch.due ? "yellow.5" : undefined}>
              {finish && batch.state === "open" ? day(finish) : "–"}
            </Text>
          ),
          _move: ({ username, open }) =>
            username &&
            open > 0 &&
            !batch.practice && <Reassign batch={batch} reader={username} open={open} />,
        }}
      />
    </Section>
  );
}

function Reassign({ batch, reader, open }: { batch: Batch; reader: string; open: number }) {
  const others = (usePeople().data ?? []).filter(
    ({ username, is_active }) => is_active && username !== reader,
  );
  const move = async (to: string): Promise<void> => {
    const body = { reader, to: to || null };
    const { moved, released } = await call(() =>
      api.POST("/api/v1/batches/{id}/reassign/", { ...byId(batch.id), body }),
    );
    const said = [
      moved && `${count(moved, "trace")} went to ${to}.`,
      released && `${count(released, "trace")} can now be claimed.`,
    ];
    notifications.show({
      color: "green",
      message: said.filter(Boolean).join(" ") || "Nothing was left to move.",
    });
  };
  return (
    <Dialog label="Reassign" title={`Reassign the work of ${reader}`} variant="subtle" size="compact-sm">
      {(close) => (
        <Form action="Reassign" onSubmit={(field) => move(field("to")).then(close)}>
          <NativeSelect
            name="to"
            label={`Give ${count(open, "unfinished trace")} to`}
            data={[
              { value: "", label: "Whoever claims them" },
              ...others.map(({ username }) => ({ value: username, label: username })),
            ]}
          />
          <Text size="sm" c="dimmed">
            The reviews that {reader} has submitted are kept. If the new reader already has one of these
            traces, it is left for someone else to claim.
          </Text>
        </Form>
      )}
    </Dialog>
  );
}
