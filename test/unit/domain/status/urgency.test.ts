import { expect, it } from "@effect/vitest"
import {
  cellUrgency,
  projectUrgency,
  urgencyOf,
  waitUrgency,
  workloadUrgency,
} from "../../../../domain/status/urgency.ts"
import { template } from "../../../support/manifests.ts"

const ready = (reason: string, more = {}): any => ({
  conditions: [{ type: "Ready", status: reason === "Fine" ? "True" : "False", reason, message: "" }],
  ...more,
})

it.each([
  [undefined, "InstancesProvisioning", "Passing"],
  ["InstancesProvisioning", "AwaitingPropagation", "Passing"],
  ["InstancesProvisioning", "InstancesProvisioning", "Now"],
  ["InstancesProvisioning", "Fine", "Settled"],
  ["InstancesProvisioning", "SourceNotFound", "Now"],
  ["InstancesProvisioning", "CellUnreachable", "Now"],
  ["SourceNotFound", "InstancesProvisioning", "Settled"],
  ["Fine", "InstancesProvisioning", "Now"],
])("from %s to %s is %s", (before, next, urgency) => {
  expect(urgencyOf(before && ready(before), ready(next))).toBe(urgency)
})

it("G3: takes a failing Pod for trouble where a deployment or a Workload only quotes it", () => {
  const quoting = (message: string): any => ({
    conditions: [{ ...ready("InstancesProvisioning").conditions[0], message }],
  })
  const failing = "Instance web-0: ImageUnavailable: no such image"
  const messages = [failing, `0 of 1 are ready; ${failing}`, "Instance web-0: Starting: soon"]
  expect(messages.map((message) => urgencyOf(undefined, quoting(message)))).toEqual(["Now", "Now", "Passing"])
})

it("never holds back what something else acts on", () => {
  const [before, next] = [ready("InstancesProvisioning"), ready("InstancesProvisioning", { replicas: 1 })]
  const spec = { template: template(), scaleSettings: { minReplicas: 1 } }
  const object = (metadata = {}): any => ({ metadata, spec, status: before })
  const relayed = (more = {}) =>
    object({
      labels: { "compute.datumapis.com/installation": "i" },
      annotations: { "compute.datumapis.com/report-instances": "true", ...more },
    })

  expect([workloadUrgency(object(), next), cellUrgency(object(), next), cellUrgency(relayed(), next)]).toEqual([
    "Passing",
    "Passing",
    "Relayed",
  ])
  expect([object(), relayed()].map((owner) => waitUrgency(owner, before, next))).toEqual(["Passing", "Trailing"])
  expect(waitUrgency(relayed(), before, ready("SourceNotFound"))).toBe("Now")
  expect([
    workloadUrgency(object(), { ...next, observedGeneration: 2 }),
    workloadUrgency(object(), { ...next, rollout: { revision: 2 } }),
    cellUrgency(object(), { ...next, heldTemplates: [{ hash: "h" }] }),
    cellUrgency(relayed({ "compute.datumapis.com/drain": "true" }), next),
    cellUrgency(object(), { ...next, cell: { holding: true } }),
    cellUrgency(
      { ...object(), status: { ...before, cell: { rolledOut: true } } },
      { ...next, cell: { rolledOut: false } },
    ),
  ]).toEqual(Array(6).fill("Now"))
})

it("writes the annotations that repeat a record late only while the deployment is on its way", () => {
  const templates = [{ hash: "h", sources: [{ kind: "Secret", name: "db", version: "1" }] }]
  const urgency = (reason: string, _tag: any = "Healthy") => {
    const status = ready(reason, { templates })
    return projectUrgency({ metadata: {}, spec: { template: template() }, status } as any, status, { _tag })
  }
  expect(urgency("InstancesProvisioning")).toBe("Passing")
  expect([urgency("SourceNotFound"), urgency("Fine"), urgency("InstancesProvisioning", "Local")]).toEqual(
    Array(3).fill("Now"),
  )
})
