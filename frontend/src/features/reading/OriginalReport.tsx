import { Button, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api, byId, call } from "../../api/client";
import { StageText } from "../traces/StageText";
import type { Assignment } from "./reviewDraft";

/** The report written for the scan at the time, where the batch allows it. */
export function OriginalReport({ assignment, open }: { assignment: Assignment; open: boolean }) {
  const reveal = useMutation({
    mutationFn: () => call(() => api.POST("/api/v1/assignments/{id}/report/", byId(assignment.id))),
  });
  const sections = assignment.report ?? reveal.data;
  const box = useRef<HTMLElement>(null);
  useEffect(() => {
    if (open) box.current?.scrollTo(0, 0);
  }, [open]);
  if (!open || !assignment.has_report) return null;
  return (
    <section ref={box} className="report" aria-label="Original report">
      {sections ? (
        <StageText text={sections.map(({ title, text }) => `# ${title}\n${text}`).join("\n\n")} />
      ) : (
        <>
          <Text size="sm" mb="xs">
            Your reviews of this examination will record that you saw its original report.
          </Text>
          <Button size="xs" loading={reveal.isPending} onClick={() => reveal.mutate()}>
            Show the report
          </Button>
        </>
      )}
    </section>
  );
}
