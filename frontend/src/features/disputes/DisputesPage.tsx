import { Alert, Button, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, call } from "../../api/client";
import { count as counted, examinationName } from "../../domain/vocabulary";
import { ClippedText, DataTable, Pager, TextLink } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded } from "../../ui/Loaded";
import { useFilters } from "../../ui/useFilters";
import { Page, Section } from "../layout/Page";

export const fetchDisputes = (page = 1) =>
  call(() => api.GET("/api/v1/disputes/", { params: { query: { page } } }));

export function DisputesPage() {
  const { page, turn } = useFilters();
  const disputes = useQuery({
    queryKey: ["disputes", page],
    queryFn: () => fetchDisputes(page),
    placeholderData: keepPreviousData,
    refetchInterval: 5000,
    gcTime: 0,
  });
  const lists = useQuery({
    queryKey: ["findings disputes"],
    queryFn: () => call(() => api.GET("/api/v1/findings-disputes/")),
    refetchInterval: 5000,
    gcTime: 0,
  }).data;
  const first = disputes.data?.results.find((one) => !one.still_to_read);
  const start = lists?.results[0] ? `findings/${lists.results[0].id}` : first?.id;
  const actions = (
    <>
      {first && (
        <Button component={Link} to="/disputes/quick" variant="default">
          Quick choices
        </Button>
      )}
      {start && (
        <Button component={Link} to={`/disputes/${start}`}>
          Start adjudicating
        </Button>
      )}
    </>
  );
  return (
    <Page title="Disputes" about="Findings and traces on which the readers differ." actions={actions}>
      {!!lists?.count && (
        <Section title={`Findings of ${counted(lists.count, "examination")}`}>
          <Text size="sm" c="dimmed">
            Settle these first. The traces that differ because of them can then be settled together.
          </Text>
          <DataTable
            rows={lists.results}
            columns={{
              Examination: examinationName,
              Batch: ({ batch }) => batch,
              _settle: ({ id }) => <TextLink path={`/disputes/findings/${id}`}>Settle the findings</TextLink>,
            }}
          />
        </Section>
      )}
      <Loaded query={disputes}>
        {({ count, results }) =>
          count ? (
            <Section title="Traces">
              {results.some((one) => one.still_to_read) && (
                <Alert color="yellow">
                  You still have traces of your own to read on some of these examinations. Read those first if
                  you can. Opening a dispute shows you other readers' verdicts, and your later reviews of that
                  examination will record that you saw them.
                </Alert>
              )}
              <DataTable
                rows={results}
                columns={{
                  Question: ({ question }) => <ClippedText>{question}</ClippedText>,
                  Batch: ({ batch }) => batch,
                  Scan: ({ scan }) => scan.name,
                  _settle: ({ id, still_to_read }) => (
                    <TextLink path={`/disputes/${id}`}>
                      {still_to_read ? "Settle before reading" : "Settle"}
                    </TextLink>
                  ),
                }}
              />
              <Pager total={count} noun="dispute" page={page} onChange={turn} />
            </Section>
          ) : (
            !lists?.count && (
              <EmptyState
                title="No dispute is waiting for you"
                hint="This list leaves out traces that you read yourself, unless their batch allows it. It also leaves out examinations that you are still reading."
              />
            )
          )
        }
      </Loaded>
    </Page>
  );
}
