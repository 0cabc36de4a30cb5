import { Alert, Button } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, call } from "../../api/client";
import { ClippedText, DataTable, Pager, TextLink } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded } from "../../ui/Loaded";
import { useFilters } from "../../ui/useFilters";
import { Page } from "../layout/Page";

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
  const first = disputes.data?.results.find((one) => !one.still_to_read);
  const start = first && (
    <Button component={Link} to={`/disputes/${first.id}`}>
      Start adjudicating
    </Button>
  );
  return (
    <Page title="Disputes" about="Traces on which the readers differ." actions={start}>
      <Loaded query={disputes}>
        {({ count, results }) =>
          count ? (
            <>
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
            </>
          ) : (
            <EmptyState
              title="No dispute is waiting for you"
              hint="This list leaves out traces that you read yourself, unless their batch allows it. It also leaves out examinations that you are still reading."
            />
          )
        }
      </Loaded>
    </Page>
  );
}
