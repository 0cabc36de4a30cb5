import { Anchor, Group, Pagination, Table, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { count } from "../domain/vocabulary";

export const PAGE_SIZE = 50;

interface Props<Row> {
  rows: readonly Row[];
  /** Each heading, and what goes under it. A heading that starts with an underscore is not shown. */
  columns: Record<string, (row: Row) => ReactNode>;
}

export function DataTable<Row extends { id: number | string }>({ rows, columns }: Props<Row>) {
  return (
    <Table>
      <Table.Thead>
        <Table.Tr>
          {Object.keys(columns).map((heading) => (
            <Table.Th key={heading}>{heading.startsWith("_") ? "" : heading}</Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map((row) => (
          <Table.Tr key={row.id}>
            {Object.entries(columns).map(([heading, cell]) => (
              <Table.Td key={heading} ta={heading.startsWith("_") ? "right" : undefined}>
                {cell(row)}
              </Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

export function Pager(props: {
  total: number;
  noun: string;
  size?: number;
  page: number;
  onChange(page: number): void;
}) {
  return (
    <Group justify="space-between">
      <Text size="sm" c="dimmed">
        {count(props.total, props.noun)}
      </Text>
      <Pagination
        size="sm"
        hideWithOnePage
        total={Math.ceil(props.total / (props.size ?? PAGE_SIZE))}
        value={props.page}
        onChange={props.onChange}
      />
    </Group>
  );
}

export function TextLink({ path, children }: { path: string; children: ReactNode }) {
  return (
    <Anchor component={Link} to={path} inherit>
      {children}
    </Anchor>
  );
}

export function ClippedText({ children }: { children: string }) {
  return (
    <Text inherit lineClamp={2} maw={520} style={{ overflowWrap: "anywhere" }}>
      {children}
    </Text>
  );
}
