import { Alert, Button, Center, Group, Loader } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useRef } from "react";

export function ErrorAlert({ error }: { error: Error | null | undefined }) {
  return error ? <Alert color="red">{error.message}</Alert> : null;
}

/** A query that failed is being asked again. Any data that it has meanwhile is an earlier query's. */
const retrying = (query: UseQueryResult<unknown>): boolean =>
  query.errorUpdateCount > 0 && (query.isLoading || query.isPlaceholderData);

/** Shows a spinner while a query loads, or its error if it failed. */
export function QueryStatus({ query }: { query: UseQueryResult<unknown> }) {
  const data = retrying(query) ? undefined : query.data;
  // A query forgets its error each time it is asked again, and the page would flicker.
  const last = useRef(query.error);
  if (!retrying(query)) last.current = query.error;
  const error = last.current;
  if (error)
    return (
      <Alert color={data === undefined ? "red" : "yellow"}>
        <Group justify="space-between" wrap="nowrap">
          {data === undefined ? error.message : `This may be out of date. ${error.message}`}
          {"transient" in error && !!error.transient && (
            <Button
              variant="default"
              size="compact-sm"
              flex="none"
              loading={query.isFetching}
              onClick={() => query.refetch()}
            >
              Try again
            </Button>
          )}
        </Group>
      </Alert>
    );
  return (
    (query.isLoading || retrying(query)) && (
      <Center p={48}>
        <Loader size="sm" role="status" aria-label="Loading" />
      </Center>
    )
  );
}

export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}) {
  return (
    <>
      <QueryStatus query={query} />
      {query.data !== undefined && !retrying(query) && children(query.data)}
    </>
  );
}
