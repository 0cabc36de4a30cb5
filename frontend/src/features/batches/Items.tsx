import { Pill, SegmentedControl, Text } from "@mantine/core";
import { useEffect, useRef } from "react";
import { useLocation, useNavigationType } from "react-router";
import { api, call, type Schemas } from "../../api/client";
import { number, SKIP_REASONS } from "../../domain/vocabulary";
import { ClippedText, DataTable, Pager, TextLink } from "../../ui/DataTable";
import { Loaded } from "../../ui/Loaded";
import { nameOf, Status } from "../../ui/Status";
import { useFilters } from "../../ui/useFilters";
import { Section } from "../layout/Page";
import { useStatistics } from "./useStatistics";

export const remarkOf = ({ reader, skip_reason, comment }: Schemas["Remark"]): string =>
  `${reader}: ${[skip_reason && `Can't judge (${SKIP_REASONS[skip_reason].toLowerCase()})`, comment].filter(Boolean).join(". ")}`;

export function Items({ batch }: { batch: Schemas["BatchDetail"] }) {
  const filters = useFilters();
  const show = filters.get("show");
  const wanted =
    show === "skipped" ? { skipped: true } : { state: show as Schemas["Item"]["state"] | undefined };
  const behind = filters.get("behind");
  const query = { batch: batch.id, page: filters.page, behind, ...wanted };
  // A link from further up the page adds to the history. The list's own filters replace.
  const { key } = useLocation();
  const followed = useNavigationType() === "PUSH" && key;
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (followed && (behind || show)) top.current?.scrollIntoView({ behavior: "smooth" });
  }, [followed, behind, show]);
  const items = useStatistics(batch, query, () =>
    call(() => api.GET("/api/v1/items/", { params: { query } })),
  );
  const choices = Object.entries({ ...batch.progress.states, skipped: batch.progress.skipped })
    .filter(([state, items]) => items || state === show)
    .map(([value, items]) => ({ value, label: `${nameOf(value)} ${number(items)}` }));
  return (
    <Section
      title="Traces"
      actions={
        behind ? (
          <Pill size="md" withRemoveButton onRemove={() => filters.set("behind", null)}>
            {filters.get("about") ?? behind}
          </Pill>
        ) : (
          <SegmentedControl
            data={[{ value: "", label: "All" }, ...choices]}
            value={show ?? ""}
            onChange={(value) => filters.set("show", value)}
          />
        )
      }
    >
      <div ref={top} style={{ scrollMarginTop: 80 }} />
      <Loaded query={items}>
        {({ count, results }) => (
          <>
            <DataTable
              rows={results}
              columns={{
                Id: (item) => <TextLink path={`/items/${item.id}`}>{item.run ?? item.source_id}</TextLink>,
                Question: ({ question, remarks }) => (
                  <>
                    <ClippedText>{question}</ClippedText>
                    {remarks.map((remark) => (
                      <Text key={remark.reader} size="sm" c="yellow.5" lineClamp={3} maw={520}>
                        {remarkOf(remark)}
                      </Text>
                    ))}
                  </>
                ),
                Scan: ({ scan }) => scan.name,
                State: ({ state }) => <Status is={state} />,
              }}
            />
            <Pager total={count} noun="trace" page={filters.page} onChange={filters.turn} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
