import { Group, NativeSelect } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call } from "../../api/client";
import { when } from "../../domain/vocabulary";
import { ClippedText, DataTable, Pager } from "../../ui/DataTable";
import { EmptyState } from "../../ui/EmptyState";
import { Loaded } from "../../ui/Loaded";
import { nameOf } from "../../ui/Status";
import { SearchBox, useFilters } from "../../ui/useFilters";
import { Page } from "../layout/Page";
import { usePeople } from "./PeoplePage";

function shown(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value == null || typeof value !== "object") return String(value ?? "") || "none";
  const parts = Array.isArray(value)
    ? value.map(shown)
    : Object.entries(value).map(([name, inner]) => `${name.replaceAll("_", " ")} ${shown(inner)}`);
  return parts.join("; ") || "none";
}

export function LogPage() {
  const filters = useFilters();
  const query = {
    page: filters.page,
    action: filters.get("action"),
    actor: filters.get("actor"),
    search: filters.get("search"),
  };
  const events = useQuery({
    queryKey: ["events", query],
    queryFn: () => call(() => api.GET("/api/v1/events/", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  const actions = useQuery({
    queryKey: ["actions"],
    queryFn: () => call(() => api.GET("/api/v1/events/actions/")),
  });
  const choices = {
    action: ["Any action", (actions.data?.actions ?? []).map((value) => ({ value, label: nameOf(value) }))],
    actor: ["Anyone", (usePeople().data ?? []).map(({ username }) => ({ value: username, label: username }))],
  } as const;
  return (
    <Page title="Log" about="A record of who did what. Nobody can change it through the app.">
      <Group gap="xs">
        {Object.entries(choices).map(([name, [label, data]]) => (
          <NativeSelect
            key={name}
            aria-label={nameOf(name)}
            data={[{ value: "", label }, ...data]}
            value={filters.get(name) ?? ""}
            onChange={({ target }) => filters.set(name, target.value)}
          />
        ))}
        <SearchBox label="Search subjects" filters={filters} />
      </Group>
      <Loaded query={events}>
        {({ count, results }) =>
          count ? (
            <>
              <DataTable
                rows={results}
                columns={{
                  When: ({ at }) => when(at),
                  Who: ({ actor, action, automatic }) =>
                    actor ?? (
                      <span className="dim">
                        {automatic
                          ? "The system"
                          : action.startsWith("sign_on_")
                            ? "Unknown person"
                            : "Command line"}
                      </span>
                    ),
                  Action: ({ action }) => nameOf(action),
                  Subject: ({ subject }) => <ClippedText>{subject}</ClippedText>,
                  Detail: ({ detail }) => (
                    <ClippedText>
                      {Object.entries(detail)
                        .map(([name, value]) => `${name.replaceAll("_", " ")}: ${shown(value)}`)
                        .join(", ")}
                    </ClippedText>
                  ),
                }}
              />
              <Pager total={count} noun="event" page={filters.page} onChange={filters.turn} />
            </>
          ) : (
            <EmptyState title="No event matches" hint="Try another filter." />
          )
        }
      </Loaded>
    </Page>
  );
}
