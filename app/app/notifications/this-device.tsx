import { BellRing } from "lucide-react";
import type { ReactNode } from "react";
import { useQuery } from "@tanstack/react-query";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/marked-text";
import { ErrorNotice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import type { DeviceItem } from "@/lib/core/protocol/channels-api";
import { get, post } from "../../_data/api";
import { useRead, useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { askPermission, readBrowserPush, subscribe, unsubscribe } from "./browser-push";
import { TestOutcome } from "./test-outcome";

/** Nothing is shown to a member who decides no holds, unless they have devices to remove. */
export function ThisDevice(): ReactNode {
  const mayDecide = useMay("decide");
  const devices = useRead("/api/v1/me/devices");
  const browser = useQuery({ queryKey: ["browser push"], queryFn: readBrowserPush });
  if (!mayDecide && !devices.data?.items.length) return null;
  const isThis = ({ fingerprint }: DeviceItem): boolean =>
    fingerprint === browser.data?.fingerprint;
  return (
    <Section
      title="This device"
      lead={
        mayDecide
          ? "It rings for the holds that you may decide, also while the portal is closed."
          : "Your role decides no holds, so your devices are told of none."
      }
    >
      <Loaded
        what="your devices"
        read={{ ...devices, data: browser.isPending ? undefined : devices.data }}
      >
        {({ items }) => (
          <Rows>
            {[
              mayDecide && !items.some(isThis) && (
                <TurnOn key="off" obstacle={browser.data?.obstacle ?? null} />
              ),
              ...items
                .toSorted((a, b) => Number(isThis(b)) - Number(isThis(a)))
                .map((device) => (
                  <Device key={device.id} device={device} isThis={isThis(device)} />
                )),
            ]}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

function TurnOn({ obstacle }: { obstacle: string | null }): ReactNode {
  const turnOn = useWrite(async (permission: Promise<void>) => {
    await permission;
    const { public_key } = await get("/api/v1/me/push-key");
    await post("/api/v1/me/devices", { body: await subscribe(public_key) });
  });
  const note =
    turnOn.error && !obstacle ? (
      <p role="alert" className="text-risk">
        {turnOn.error.message}
      </p>
    ) : (
      (obstacle ?? "There is nothing to set up. Your browser will ask for permission.")
    );
  return (
    <Row title="Notifications are off here" note={note}>
      {!obstacle && (
        <Button
          onClick={() => turnOn.isPending || turnOn.mutate(askPermission())}
          aria-busy={turnOn.isPending}
        >
          <BellRing aria-hidden /> Notify this device
        </Button>
      )}
    </Row>
  );
}

function Device({ device, isThis }: { device: DeviceItem; isThis: boolean }): ReactNode {
  const test = useWrite(() => post("/api/v1/me/devices/{id}/test", { id: device.id }));
  const remove = useWrite(async () => {
    await post("/api/v1/me/devices/{id}/remove", { id: device.id });
    if (isThis) await unsubscribe();
  });
  return (
    <Row
      title={
        <>
          <Prose>{device.name}</Prose> <Badge>{isThis ? "This one" : "Another of yours"}</Badge>
        </>
      }
      note={
        <>
          <p>
            Notified since <Time at={device.created_at} as="day" />
          </p>
          <div role="status">
            <TestOutcome
              test={test}
              sent="A test was sent. If nothing shows, check the system’s notification settings."
            />
          </div>
          <ErrorNotice error={remove.error} />
        </>
      }
    >
      <Button onClick={() => test.isPending || test.mutate()} aria-busy={test.isPending}>
        Send a test
      </Button>
      <Button onClick={() => remove.mutate()}>Turn off</Button>
    </Row>
  );
}
