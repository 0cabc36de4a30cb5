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
                  You have reading of your own to do on some of these examinations, so do that first if you
                  can. Opening a dispute shows you other readers' verdicts, and your later reviews of its
                  examination will record that.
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
              hint="You are not given a trace that you read yourself, unless its batch allows it, nor one on an examination that you are part of the way through."
            />
          )
        }
      </Loaded>
    </Page>
  );
}
