import { AspectRatio, Button, Center, Group, Paper, SimpleGrid, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, call } from "../../api/client";
import { count } from "../../domain/vocabulary";
import { TextLink } from "../../ui/DataTable";
import { Status } from "../../ui/Status";
import { type Scan, ScanActions } from "./scanDetails";

/** Each scan's middle axial and coronal pictures, to spot one that is mirrored or not of the chest. */
export function ContactSheet({ scans }: { scans: readonly Scan[] }) {
  const ids = scans.filter((scan) => scan.status === "found" && !scan.content).map(({ id }) => id);
  const prepare = useMutation({
    mutationFn: () => call(() => api.POST("/api/v1/scans/prepare/", { body: { ids } })),
  });
  return (
    <>
      <Group justify="space-between">
        <Text size="sm" c="dimmed">
          In a correctly oriented chest scan, the heart and the descending aorta are on the side marked L.
        </Text>
        {ids.length > 0 && (
          <Button size="xs" variant="light" loading={prepare.isPending} onClick={() => prepare.mutate()}>
            Prepare {count(ids.length, "preview")}
          </Button>
        )}
      </Group>
      <SimpleGrid cols={{ base: 2, md: 3 }} spacing="sm">
        {scans.map((scan) => (
          <Paper key={scan.id} withBorder bg="var(--card)" style={{ overflow: "hidden" }}>
            <AspectRatio ratio={2} bg="black">
              {scan.content ? (
                <Link to={`/scans/${scan.id}`} style={{ position: "relative" }}>
                  <img
                    src={`/api/v1/scans/${scan.id}/preview.png?${scan.content}`}
                    alt={scan.name}
                    loading="lazy"
                    width="100%"
                  />
                  <span className="side" data-edge="left">
                    R{scan.orientation_assumed && "?"}
                  </span>
                  <span className="side" data-edge="right">
                    L{scan.orientation_assumed && "?"}
                  </span>
                </Link>
              ) : (
                <Center>
                  <Status is={scan.status} />
                </Center>
              )}
            </AspectRatio>
            <Group p={6} pl="sm" gap={4} wrap="nowrap">
              <Text size="sm" truncate title={[scan.name, scan.cause, ...scan.warnings].join("\n")}>
                {scan.warnings.length > 0 && "⚠ "}
                <TextLink path={`/scans/${scan.id}`}>{scan.name}</TextLink>
              </Text>
              <ScanActions scan={scan} />
            </Group>
          </Paper>
        ))}
      </SimpleGrid>
    </>
  );
}
