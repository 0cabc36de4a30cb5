import { Button, SegmentedControl } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "../../api/client";
import { capitalised, count, number } from "../../domain/vocabulary";
import { useFilters } from "../../ui/useFilters";
import { Section } from "../layout/Page";
import "./findings.css";

const FIRST_BARS = 15;
const ORDERS = [
  { value: "", label: "Most stated" },
  { value: "disagreeing", label: "Most disagreement" },
];

interface Props {
  dataset: string;
  findings: Schemas["DatasetFindings"]["findings"];
}

export function FindingChart({ dataset, findings }: Props) {
  const filters = useFilters();
  const [all, setAll] = useState(false);
  const by = filters.get("order") ? "disagreeing" : "traces";
  const sorted = [...findings].sort((one, other) => other[by] - one[by] || other.traces - one.traces);
  const most = Math.max(1, ...findings.map(({ traces }) => traces));
  return (
    <Section
      title="How often each finding is stated"
      actions={
        <SegmentedControl
          size="xs"
          aria-label="Order"
          data={ORDERS}
          value={by === "traces" ? "" : by}
          onChange={(value) => filters.set("order", value)}
        />
      }
    >
      <table className="finding-chart">
        <thead>
          <tr>
            <th scope="col">Finding</th>
            <th scope="col">Traces that say it is there</th>
            <th scope="col">Examinations whose traces disagree</th>
          </tr>
        </thead>
        <tbody>
          {sorted
            .slice(0, all ? undefined : FIRST_BARS)
            .map(({ finding, traces, examinations, disagreeing }) => (
              <tr key={finding}>
                <th scope="row">{capitalised(finding)}</th>
                <td>
                  <Link
                    to={`/traces?${new URLSearchParams({ dataset, finding })}`}
                    aria-label={`${capitalised(finding)}: ${count(traces, "trace")}`}
                  >
                    <span className="bar" style={{ width: `calc((100% - 64px) * ${traces / most})` }} />
                    {number(traces)}
                  </Link>
                </td>
                <td>
                  <div data-disagreeing={disagreeing > 0}>
                    <span className="meter">
                      <span style={{ width: `${(100 * disagreeing) / (examinations || 1)}%` }} />
                    </span>
                    {number(disagreeing)} of {number(examinations)}
                  </div>
                </td>
              </tr>
            ))}
        </tbody>
      </table>
      {findings.length > FIRST_BARS && (
        <Button variant="default" size="xs" w="max-content" onClick={() => setAll(!all)}>
          {all ? `Show the first ${FIRST_BARS}` : `Show all ${count(findings.length, "finding")}`}
        </Button>
      )}
    </Section>
  );
}
