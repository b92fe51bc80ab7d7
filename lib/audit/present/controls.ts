// The controls that the report supports evidence for. Each summary is a paraphrase, checked
// against these public copies and accounts (the web pages in excerpt), not the official editions:
//   EU AI Act  https://powerquant.dk/en/logging-article-12
//              https://www.aiauditref.com/guides/eu-ai-act/article-14
//              https://govcompass.ai/knowledge/en/art-26-6-log-retentie
//   SOC 2      github.com/prowler-cloud/prowler, prowler/compliance/aws/soc2_aws.json
//   ISO 42001  https://controlstack.au/controls/iso42001-annex-a-6-2-8-ai-system-recording-of-event-logs/
//              https://watchdogsecurity.io/iso-42001/processes-for-responsible-use-of-ai-systems
//   NIS2       github.com/intuitem/ciso-assistant-community, backend/library/libraries/nis2-directive.yaml
//   DORA       https://cyberday.ai/requirement/dora-article-9b-prevention
//              https://www.springlex.eu/en/packages/dora/dora-regulation/article-10/

export interface Control {
  framework: string;
  reference: string;
  /** What it asks, in one sentence. */
  asks: string;
  shown: string;
  not_shown: string;
}

const AI_ACT = "EU AI Act (Regulation (EU) 2024/1689)";
const SOC_2 = "SOC 2 trust services criteria";
const ISO_42001 = "ISO/IEC 42001:2023";
const NIS2 = "NIS2 (Directive (EU) 2022/2555)";
const DORA = "DORA (Regulation (EU) 2022/2554)";

export const controls: Control[] = [
  {
    framework: AI_ACT,
    reference: "Article 12",
    asks:
      "For high-risk systems only: the system must be able to log events by itself throughout " +
      "its life, so that risks can be spotted and its operation monitored.",
    shown:
      "An append-only, signed, tamper-evident log of each action that the engine decided or " +
      "a gate reported, and each hold. When a gate was silent, or a hook was reported lost.",
    not_shown:
      "Whether the system is high-risk. Actions that bypassed a gate. " +
      "What an action did, beyond its machine's report. That a gate told the truth.",
  },
  {
    framework: AI_ACT,
    reference: "Article 14",
    asks:
      "For high-risk systems only: the design must let people oversee the system in use, " +
      "understand it, stay wary of trusting it too much, and overrule or stop it.",
    shown:
      "Who approved or denied each hold, when and why. Each grant, and what it allowed. " +
      "The time taken to decide, and each reviewer's approval rate.",
    not_shown:
      "Whether the system is high-risk. Reviewers' competence or training. " +
      "Actions that bypassed a gate. That the whole system can be stopped safely.",
  },
  {
    framework: AI_ACT,
    reference: "Article 26(6)",
    asks:
      "For high-risk systems only: deployers must keep the automatic logs that they control " +
      "for a suitable time, six months or more, unless other EU or national law says otherwise.",
    shown:
      "That a signed log of the period existed when the report was exported. Key changes and restores.",
    not_shown:
      "Whether the system is high-risk. How long the organisation retains logs. " +
      "Any other logs that the system makes.",
  },
  {
    framework: SOC_2,
    reference: "CC6.2",
    asks:
      "Users must be registered and authorised before they get credentials, and must lose them " +
      "when that authority ends.",
    shown:
      "The gates and credentials that were issued and revoked. Who could approve, and when that changed.",
    not_shown:
      "Whether each of those was justified, or each removal came in time. Credentials for other systems.",
  },
  {
    framework: SOC_2,
    reference: "CC6.3",
    asks:
      "Access must be granted, changed and withdrawn to suit each role, with regard to least " +
      "privilege and keeping duties apart.",
    shown:
      "Who could approve, and when that changed. Who decided each hold, and how they were authenticated.",
    not_shown:
      "Whether a person's role suited their job. The access that people and agents have in other systems.",
  },
  {
    framework: SOC_2,
    reference: "CC7.2",
    asks:
      "The organisation must watch its systems for signs of attack, disaster or error, and " +
      "work out whether each anomaly is a security event.",
    shown:
      "Findings (anomalies) and admins' responses to them. When a gate was silent, or a hook was reported lost.",
    not_shown:
      "Actions that bypassed a gate. Monitoring of other systems. How incidents were handled or reported.",
  },
  {
    framework: SOC_2,
    reference: "CC8.1",
    asks:
      "Each change to software, data, infrastructure or procedures must follow a process that " +
      "includes authorising, documenting, testing and approving it.",
    shown:
      "For an agent's change that was held: " +
      "who approved or denied it, when, why and how they were authenticated. " +
      "For one under a grant: who gave that, and on what terms. How each was reported to end.",
    not_shown:
      "How a change was designed or tested. What an action did, beyond its machine's report. Changes that bypassed a gate.",
  },
  {
    framework: ISO_42001,
    reference: "Annex A, A.6.2.8",
    asks:
      "The organisation must decide which stages of an AI system's life need event logs, and " +
      "these must include its time in use.",
    shown:
      "A signed, tamper-evident log of each action that the engine decided or a gate " +
      "reported, and each hold, while agents were in use. When a gate was silent, or a hook was reported lost.",
    not_shown:
      "Logs of other stages, such as development. Actions that bypassed a gate. " +
      "That a gate told the truth. How long the organisation retains logs.",
  },
  {
    framework: ISO_42001,
    reference: "Annex A, A.9.2",
    asks:
      "The organisation must settle how its AI systems are to be used responsibly, and put " +
      "those processes in writing.",
    shown:
      "One such process at work: the actions that were held, who could approve them, and who " +
      "decided each, when and why.",
    not_shown:
      "The written processes, or whether they are adequate. " +
      "Reviewers' competence or training. Use of AI that bypassed a gate.",
  },
  {
    framework: NIS2,
    reference: "Article 21(2)(i)",
    asks:
      "Essential and important entities must have security measures that cover their staff, " +
      "their rules on access and the management of their assets.",
    shown:
      "Access control only: who could approve and when that changed, and the gates and " +
      "credentials that were issued and revoked.",
    not_shown:
      "The access policies themselves. Staff vetting or training. Other assets, or access to other systems.",
  },
  {
    framework: DORA,
    reference: "Article 9(4)(c)",
    asks:
      "Financial entities must allow only as much access to data and ICT assets as legitimate, " +
      "approved work needs, and must manage access rights well.",
    shown:
      "Which held actions were approved or denied, and by whom. " +
      "Who could approve, and when that changed. Gates and credentials issued and revoked.",
    not_shown:
      "That access was no wider than needed. Physical access. Actions that bypassed a gate. " +
      "What an action did, beyond its machine's report.",
  },
  {
    framework: DORA,
    reference: "Article 10",
    asks:
      "Financial entities must be able to spot unusual activity and ICT incidents quickly, " +
      "alert the staff who respond, and test that detection regularly.",
    shown:
      "Findings (anomalies) and admins' responses to them. When a gate was silent, or a hook was reported lost.",
    not_shown:
      "Actions that bypassed a gate. Network performance or single points of failure. " +
      "Tests of detection. How incidents were handled or reported.",
  },
];
