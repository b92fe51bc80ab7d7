import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { DownloadButton } from "@/components/ui/download-button";
import { EntryLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import type { PolicyVersion } from "@/lib/core/protocol/policy-api";
import { downloadUrl } from "../../_data/api";
import { useRead } from "../../_data/hooks";

export function Versions(): ReactNode {
  const versions = useRead("/api/v1/policy/versions");
  return (
    <Section
      title="Versions"
      lead="Each is an entry in the log, and each decision names its version. To go back, export one and import it."
    >
      <Loaded what="the versions" read={versions}>
        {({ items }) => (
          <Rows>
            {items.map((one, position) => (
              <VersionRow key={one.version} {...one} isInForce={position === 0} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

function VersionRow({
  version,
  entry,
  time,
  by,
  note,
  isInForce,
}: PolicyVersion & { isInForce: boolean }): ReactNode {
  const facts = (
    <>
      {note && (
        <p className="text-ink">
          <Prose>{note}</Prose>
        </p>
      )}
      {by ?? "Built in"}
      {time && entry !== null && (
        <>
          {" "}
          · <Time at={time} /> · <EntryLink index={entry} />
        </>
      )}
    </>
  );
  return (
    <Row
      title={
        <>
          Version {version} {isInForce && <Badge>In force</Badge>}
        </>
      }
      note={facts}
    >
      <DownloadButton
        look="quiet"
        url={downloadUrl("/api/v1/policy/file", { query: { version } })}
        fileName={`holdpoint-policy-${version}.json`}
        aria-label={`File of version ${version}`}
      >
        File
      </DownloadButton>
    </Row>
  );
}
