import { Text } from "@mantine/core";
import { api, byId, call, type Schemas } from "../../api/client";
import { count, number } from "../../domain/vocabulary";
import { DataTable } from "../../ui/DataTable";
import { Section } from "../layout/Page";
import { useStatistics } from "./useStatistics";

const share = ({ median, never }: Schemas["WindowCoverage"]) => (
  <>
    {Math.round(100 * median)}%
    {never > 0 && <span className="dim"> (not used in {count(never, "examination")})</span>}
  </>
);

export function CoverageFigures({ batch }: { batch: Schemas["BatchDetail"] }) {
  const { data } = useStatistics(batch, "coverage", () =>
    call(() => api.GET("/api/v1/batches/{id}/coverage/", byId(batch.id))),
  );
  if (!data?.readers.length) return null;
  return (
    <Section title="Slices that readers had on screen">
      <DataTable
        rows={data.readers.map((row) => ({ ...row, id: row.reader }))}
        columns={{
          Reader: ({ reader }) => reader,
          Examinations: ({ examinations }) => number(examinations),
          "Lung window": ({ lung }) => share(lung),
          "Soft tissue window": ({ soft }) => share(soft),
          "Bone window": ({ bone }) => share(bone),
        }}
      />
      <Text size="sm" c="dimmed">
        Each figure is the median share of an examination's slices that were in the large pane. It says what
        was shown, and not how closely it was looked at.
      </Text>
    </Section>
  );
}
