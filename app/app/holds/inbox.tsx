"use client";

import { MousePointerClick } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useIsFetching, useQueryClient } from "@tanstack/react-query";
import { EmptyState, LoadMore } from "@/components/ui/states";
import { readOptions, readsOf, usePages } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { returnToUrlParams, setUrlParams, useUrlParams } from "../../_data/url-state";
import { LiveGrantsLink } from "../grants/live-grants-link";
import type { Decided } from "./decision/decision-bar";
import type { Choice } from "./decision/decision-form";
import type { CoveredSet } from "./decision/use-granting";
import { HoldPane } from "./detail/hold-pane";
import { KeysDialog } from "./keys/keys-dialog";
import { useKeys } from "./keys/use-keys";
import { EmptyQueue } from "./queue/empty-queue";
import { filtersOf } from "./queue/inbox-filters";
import { InboxHeader } from "./queue/inbox-header";
import { LastDecision } from "./queue/last-decision";
import { PickBar } from "./queue/pick-bar";
import { Queue } from "./queue/queue";
import { useNeighbours } from "./queue/use-neighbours";
import { type Picking, usePicking } from "./queue/use-picking";
import { usePointing } from "./queue/use-pointing";
import { useSteadyRows } from "./queue/use-steady-rows";
import { SetReview } from "./set/set-review";

/** Tailwind's `lg`, from which the queue and the detail stand side by side. */
const TWO_PANES = "(min-width: 64rem)";
/** The next page is fetched when fewer rows than this follow the selection. */
const ROWS_AHEAD = 10;

export function Inbox(): ReactNode {
  const picking = usePicking();
  // The review is a step of the browser's history, so that Back returns to the picks.
  const isReviewing = useUrlParams().has("set");
  const [isDecided, setDecided] = useState(false);
  const [covered, setCovered] = useState<CoveredSet | null>(null);
  const ids = covered?.ids ?? picking.ids;
  const hasPicks = !!ids?.length;
  if (covered && !isReviewing) setCovered(null);
  if (isDecided && !isReviewing) {
    setDecided(false);
    picking.set(null);
  }
  // The picks do not outlast a reload.
  useEffect(() => {
    if (isReviewing && !hasPicks) setUrlParams({ set: null });
  }, [isReviewing, hasPicks]);

  function review(set?: CoveredSet): void {
    setUrlParams({ set: "1" }, { push: true });
    setCovered(set ?? null);
  }

  function leaveOut(id: string): void {
    if (covered) setCovered({ ...covered, ids: covered.ids.filter((other) => other !== id) });
    else picking.toggle(id);
  }

  if (!isReviewing || !ids?.length) return <QueueAndHold picking={picking} onReview={review} />;
  return (
    <div data-hold-open className="flex min-h-0 flex-1 flex-col">
      <SetReview
        ids={ids}
        covered={covered}
        onLeaveOut={leaveOut}
        onDecided={() => setDecided(true)}
        onClose={() => returnToUrlParams(isDecided ? { set: null, hold: null } : { set: null })}
      />
    </div>
  );
}

function QueueAndHold({
  picking,
  onReview,
}: {
  picking: Picking;
  onReview(set?: CoveredSet): void;
}): ReactNode {
  const params = useUrlParams();
  const filters = filtersOf(params);
  const filtersKey = JSON.stringify(filters);
  // The first hold opens by itself, but stays out of the URL: changing that would cancel a link
  // that was just clicked.
  const [opened, setOpened] = useState<{ id: string; filtersKey: string } | null>(null);
  const selectedId = params.get("hold") ?? (opened?.filtersKey === filtersKey ? opened.id : null);
  const list = usePages("/api/v1/inbox", { query: filters });
  const client = useQueryClient();
  const search = useRef<HTMLInputElement>(null);
  // It names its hold, so it cannot carry over to another.
  const [confirming, setConfirming] = useState<{ id: string; choice: Choice } | null>(null);
  const [lastDecided, setLastDecided] = useState<Decided | null>(null);
  const pointing = usePointing();
  const [showsKeys, setShowsKeys] = useState(false);

  const choice = confirming?.id === selectedId ? confirming.choice : null;
  const listKey = `${filtersKey} ${list.isStale} ${lastDecided?.id}`;
  // A hold that still lacks approvals stays pending, though it is no longer this person's.
  const goneId =
    filters.status === "pending" && (lastDecided?.status !== "pending" || filters.mine)
      ? lastDecided?.id
      : null;
  const rows = useSteadyRows(
    list.data,
    choice !== null || pointing.isActive || picking.ids !== null,
    listKey,
  ).filter(({ hold }) => hold.id !== goneId);
  const present = rows
    .filter((row) => !row.hasLeft || row.hold.id === selectedId)
    .map((row) => row.hold.id);
  const { position, previousId, nextId } = useNeighbours(present, selectedId);
  const firstId = list.isStale ? undefined : present[0];

  if (selectedId === null && firstId && matchMedia(TWO_PANES).matches) {
    setOpened({ id: firstId, filtersKey });
  } else if (opened && (params.has("hold") || opened.filtersKey !== filtersKey)) setOpened(null);

  useEffect(() => {
    if (nextId) void client.prefetchQuery(readOptions("/api/v1/inbox/{id}", { id: nextId }));
  }, [client, nextId]);

  // It waits for a refresh of the list, which fetching a page would cancel.
  const isListIdle = useIsFetching(readsOf("/api/v1/inbox")) === 0 && !list.error;
  const wanted =
    isListIdle && position >= 0 && position + ROWS_AHEAD >= present.length ? list.more : null;
  useEffect(() => wanted?.load(), [wanted]);

  function select(id: string | undefined): void {
    if (!id) return;
    if (id !== selectedId) setConfirming(null);
    setUrlParams({ hold: id }, { push: selectedId === null });
  }

  function step(id: string | undefined): void {
    pointing.stop();
    select(id);
  }

  function onDecided(hold: Decided): void {
    setLastDecided(hold);
    setConfirming((open) => (open?.id === hold.id ? null : open));
    if (filters.status === "pending" && position >= 0) select(nextId ?? previousId);
  }

  const mayPick = useMay("decide") && filters.status === "pending";
  // With one pane, opening a hold would hide the set that is being picked.
  const onRow = (id: string): void =>
    mayPick && picking.ids && !matchMedia(TWO_PANES).matches ? picking.toggle(id) : select(id);
  useKeys({
    x:
      mayPick &&
      !choice &&
      (() =>
        selectedId && position >= 0 ? picking.toggle(selectedId) : picking.set(picking.ids ?? [])),
    r: mayPick && !choice && !!picking.ids?.length && onReview,
    j: !choice && (() => step(nextId)),
    k: !choice && (() => step(previousId)),
    "/": () => search.current?.focus(),
    "?": () => setShowsKeys(true),
  });

  const isEmpty = rows.length === 0;
  return (
    <div className="flex min-h-0 flex-1">
      <div
        className={`min-w-0 flex-1 flex-col lg:flex lg:w-96 lg:flex-none lg:border-r ${selectedId ? "hidden" : "flex"}`}
      >
        <InboxHeader filters={filters} searchRef={search} onShowKeys={() => setShowsKeys(true)} />
        <div className="relative min-h-0 flex-1 overflow-y-auto" aria-busy={list.isStale}>
          {isEmpty ? (
            <div className={selectedId ? "" : "lg:hidden"}>
              <EmptyQueue list={list} filters={filters} />
            </div>
          ) : (
            <Queue
              rows={rows}
              selectedId={selectedId}
              pointing={pointing}
              picking={mayPick ? picking : { ...picking, ids: null }}
              onSelect={onRow}
            />
          )}
          {!isEmpty && list.error && (
            <p className="p-4 text-risk">This list could not be refreshed. {list.error.message}</p>
          )}
          <LoadMore more={list.more} />
        </div>
        <LiveGrantsLink />
        {mayPick && (rows.length > 1 || picking.ids) && (
          <PickBar
            picking={picking}
            listed={rows.filter((row) => !row.hasLeft).map((row) => row.hold.id)}
            hasMore={list.more !== null}
            onReview={() => onReview()}
          />
        )}
      </div>
      <div
        data-hold-open={selectedId ? "" : undefined}
        className={`min-w-0 flex-1 flex-col lg:flex ${selectedId ? "flex" : "hidden"}`}
      >
        {selectedId ? (
          <HoldPane
            key={selectedId}
            id={selectedId}
            place={
              position < 0 ? null : `${position + 1} of ${present.length}${list.more ? "+" : ""}`
            }
            choice={choice}
            onChoose={(chosen) => setConfirming(chosen && { id: selectedId, choice: chosen })}
            onDecided={onDecided}
            onReviewCovered={onReview}
            onSelect={select}
            onNext={nextId ? () => select(nextId) : undefined}
            onLeave={() => {
              setOpened(null);
              returnToUrlParams({ hold: null });
            }}
            notice={
              lastDecided &&
              lastDecided.id !== selectedId && <LastDecision hold={lastDecided} onSelect={select} />
            }
          />
        ) : (
          <div className="relative overflow-y-auto pt-16">
            {isEmpty ? (
              <EmptyQueue list={list} filters={filters} />
            ) : (
              <EmptyState icon={MousePointerClick} title="Pick a hold" />
            )}
          </div>
        )}
      </div>
      {showsKeys && <KeysDialog onClose={() => setShowsKeys(false)} />}
    </div>
  );
}
