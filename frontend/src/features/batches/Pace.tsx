import { SimpleGrid } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "../../api/client";
import { count, day, duration, number } from "../../domain/vocabulary";
import { StatTile } from "../../ui/StatTile";
import { traceListUrl } from "./TraceCountLink";

const DAY_MS = 86_400_000;
const DAYS_SHOWN = 42;
const FEWEST_DAYS = 14;

export function Pace({ batch }: { batch: Schemas["BatchDetail"] }) {
  const { done, left, active_seconds, seconds_a_trace, hours_left, expected_finish } = batch.pace;
  const today = new Date().toISOString().slice(0, 10);
  const late = !!batch.due && left > 0 && (expected_finish ?? today) > batch.due;
  const stopped = batch.state !== "open" && "Stopped";
  const unknown = batch.pace.stranded
    ? "until a reviewer is added"
    : done
      ? "until every reader with work left has read recently"
      : "until reading starts";
  return (
    <SimpleGrid component="section" aria-label="Progress" cols={{ base: 2, md: 4 }} spacing="sm">
      <StatTile value={`${number(done)} of ${number(done + left)}`}>
        {batch.read === "findings-only" ? "traces read or cleared by the findings" : "reviews submitted"}{" "}
        (each reader of a trace counts once)
      </StatTile>
      <StatTile value={active_seconds ? duration(active_seconds) : "–"}>
        of active reading
        {!!seconds_a_trace && `, at ${duration(seconds_a_trace)} per trace`}
        {!!hours_left && `. About ${duration(3600 * hours_left)} to go`}
      </StatTile>
      <StatTile
        value={left ? stopped || (expected_finish ? day(expected_finish) : "Unknown") : "Done"}
        warns={late}
      >
        {left
          ? `expected finish${expected_finish || stopped ? "" : `, ${unknown}`}`
          : "Nothing is left to read"}
        {batch.due && `. Due ${day(batch.due)}`}
      </StatTile>
      <Days days={batch.by_day} until={left ? today : (batch.by_day.at(-1)?.day ?? today)} />
    </SimpleGrid>
  );
}

function Days({ days, until }: { days: Schemas["Day"][]; until: string }) {
  const end = Date.parse(until);
  const since = (end - Date.parse(days[0]?.day ?? until)) / DAY_MS + 1;
  const length = Math.min(DAYS_SHOWN, Math.max(FEWEST_DAYS, since));
  const shown = Array.from({ length }, (_, at) => {
    const date = new Date(end - (length - 1 - at) * DAY_MS).toISOString().slice(0, 10);
    return { date, reads: days.find((one) => one.day === date)?.reads ?? 0 };
  });
  const most = Math.max(...shown.map(({ reads }) => reads));
  return (
    <figure className="days">
      <div>
        {shown.map(({ date, reads }) => {
          const about = `${day(date)}: ${count(reads, "review")}`;
          return reads ? (
            <Link
              key={date}
              to={traceListUrl(`day:${date}`, about)}
              title={about}
              aria-label={about}
              style={{ height: `${(100 * reads) / most}%` }}
            />
          ) : (
            <span key={date} />
          );
        })}
      </div>
      <figcaption>
        Reviews per day since {day(shown[0]?.date ?? until)}
        {most > 0 && `, up to ${number(most)}`}
      </figcaption>
    </figure>
  );
}
