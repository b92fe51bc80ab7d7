import { Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ROLE_WORDS } from "@/components/people/role-words";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/marked-text";
import { Row } from "@/components/ui/rows";
import { Time } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { ListedMember, TeamItem } from "@/lib/core/protocol/people-api";
import type { SsoSettings } from "@/lib/core/protocol/sso-api";
import { post } from "../../_data/api";
import { useMay, usePortal } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";
import { ChangeRole, ChangeTeams, ClearPasskeys } from "./member-dialogs";
import { UnlinkSlack } from "./unlink-slack";

interface Props {
  member: ListedMember;
  teams: TeamItem[];
  sso: SsoSettings | null | undefined;
  isLastAdmin: boolean;
}

export function MemberRow({ member, teams, sso, isLastAdmin }: Props): ReactNode {
  const isMe = usePortal().member.id === member.id;
  const mayManage = useMay("manage_members");
  const [changing, setChanging] = useState<"role" | "teams" | "passkeys" | "slack" | null>(null);
  const note = (
    <>
      {member.teams.length > 0 && (
        <p className="mb-0.5 flex gap-1.5 text-ink">
          <Users role="img" aria-label="Teams" className="mt-0.5 size-3.5 shrink-0 text-muted" />{" "}
          <bdi className="min-w-0">{member.teams.join(", ")}</bdi>
        </p>
      )}
      Joined <Time at={member.joined_at} as="day" /> · {waysOf(member.sign_in, sso)}
      {mayManage && member.sign_in.passkeys > 0 && !isMe && (
        <>
          {" · "}
          <button type="button" onClick={() => setChanging("passkeys")} className="link min-h-6">
            Clear passkeys
          </button>
        </>
      )}
      {member.chat && (
        <p>
          In Slack: @<Prose>{member.chat.name}</Prose>
          {mayManage && (
            <>
              {" · "}
              <button type="button" onClick={() => setChanging("slack")} className="link min-h-6">
                Unlink Slack
              </button>
            </>
          )}
        </p>
      )}
      {mayManage && isLastAdmin && <p>The last admin cannot be removed or given another role.</p>}
    </>
  );
  return (
    <Row
      title={
        <>
          {member.email}
          {isMe && " (you)"} <Badge>{ROLE_WORDS[member.role].name}</Badge>
        </>
      }
      note={note}
    >
      {mayManage && (
        <>
          {teams.length > 0 && <Button onClick={() => setChanging("teams")}>Teams</Button>}
          {!isLastAdmin && <Button onClick={() => setChanging("role")}>Change role</Button>}
          {!isLastAdmin && (
            <ConfirmButton
              label="Remove"
              title={`Remove ${member.email}?`}
              confirm="Remove member"
              onConfirm={() => post("/api/v1/members/{id}/remove", { id: member.id })}
            >
              Their sessions, passkeys, API tokens and agents stop working at once, and only a new
              invitation brings them back. What they decided stays in the log.
            </ConfirmButton>
          )}
          {changing === "role" && <ChangeRole member={member} onClose={() => setChanging(null)} />}
          {changing === "passkeys" && (
            <ClearPasskeys member={member} onClose={() => setChanging(null)} />
          )}
          {changing === "slack" && (
            <UnlinkSlack member={member} onClose={() => setChanging(null)} />
          )}
          {changing === "teams" && (
            <ChangeTeams member={member} teams={teams} onClose={() => setChanging(null)} />
          )}
        </>
      )}
    </Row>
  );
}

/** Only what works now. `sso` is undefined until it has loaded. */
function waysOf(
  { password, sso: isLinked, passkeys }: ListedMember["sign_in"],
  sso: SsoSettings | null | undefined,
): string {
  const keys = passkeys > 0 && counted(passkeys, "passkey");
  if (sso?.required) {
    return `${isLinked ? "signs in with" : "has not yet used"} single sign-on${keys ? ` · has ${keys}` : ""}`;
  }
  const ways = [
    isLinked && sso !== null && "single sign-on",
    password && "a password",
    keys,
  ].filter((way) => way !== false);
  return ways.length > 0
    ? `signs in with ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(ways)}`
    : "cannot sign in while single sign-on is off";
}
