import type { ReactNode } from "react";
import { GrantLink } from "@/components/grants/grant-link";
import { Prose } from "@/components/ui/marked-text";
import { Row, Rows } from "@/components/ui/rows";
import { Loaded, LoadMore } from "@/components/ui/states";
import { Ago } from "@/components/ui/time";
import { listed } from "@/lib/core/base/numbers";
import type { GrantItem } from "@/lib/core/protocol/grants-api";
import type { Pages } from "../../_data/hooks";
import { GrantStanding, RevokeButton } from "./grant-standing";

export function GrantRows({
  list,
  whenEmpty,
}: {
  list: Pages<GrantItem>;
  whenEmpty: string;
}): ReactNode {
  return (
    <>
      <Loaded what="grants" read={list}>
        {(grants) => (
          <Rows whenEmpty={whenEmpty}>
            {grants.map((grant) => (
              <GrantRow key={grant.id} grant={grant} />
            ))}
          </Rows>
        )}
      </Loaded>
      <LoadMore more={list.more} />
    </>
  );
}

function GrantRow({ grant }: { grant: GrantItem }): ReactNode {
  const { id, sentence, requester, gate, given_by, given_at } = grant;
  const whose = requester ? `${requester}’s agent` : "An agent";
  return (
    <Row
      title={
        <span className="wrap-anywhere">
          <Prose>{`${whose}, on ${gate.name}`}</Prose>
        </span>
      }
      note={
        <div className="grid grid-cols-1 gap-1.5">
          <p className="wrap-anywhere text-ink">
            <Prose>{sentence}</Prose>
          </p>
          <p className="wrap-anywhere">
            <Prose>{`Given by ${listed(given_by, "and")}`}</Prose>, <Ago at={given_at} />.{" "}
            <GrantLink id={id}>See its uses</GrantLink>
          </p>
          <GrantStanding grant={grant} />
        </div>
      }
    >
      {grant.may_revoke && (
        <div className="max-sm:w-40">
          <RevokeButton grant={grant} />
        </div>
      )}
    </Row>
  );
}
