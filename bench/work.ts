/** The work that is timed: a 1 KiB ConfigMap, a 1 KiB Secret, and a deployment for each city. */
import { randomBytes } from "node:crypto"
import { Schema } from "effect"
import { FreeForm, StringMap } from "../domain/api/fields.ts"
import { GROUP, VERSION } from "../domain/api/keys.ts"
import { ObjectMeta, type Resource } from "../domain/kube/meta.ts"

export const CITIES = ["DFW", "ORD", "AMS"]
export const FLOOR_NAMESPACE = "floor"
export const FLOOR_GROUP = `floor.${GROUP}`

/** The floor's deployments have the real schema under another group, so that no controller or webhook sees them. */
export const FloorDeployments = {
  apiVersion: `${FLOOR_GROUP}/${VERSION}`,
  kind: "WorkloadDeployment",
  plural: "workloaddeployments",
  schema: Schema.Struct({
    metadata: ObjectMeta,
    spec: Schema.StructWithRest(Schema.Struct({ cityCode: Schema.String }), [FreeForm]),
  }),
} satisfies Resource<unknown>

/** Any object, cut down to what tells that it has arrived. */
export const Arrival = Schema.Struct({
  metadata: ObjectMeta,
  data: Schema.optionalKey(StringMap),
  status: Schema.optionalKey(
    Schema.Struct({
      conditions: Schema.optionalKey(Schema.Array(Schema.Struct({ type: Schema.String, status: Schema.String }))),
    }),
  ),
})
export type Arrival = typeof Arrival.Type

export const configData = (): Record<string, string> => ({ value: randomBytes(512).toString("hex") })
export const secretData = (): Record<string, string> => ({ value: randomBytes(1024).toString("base64") })

/** `shared` names one more Secret, which many Workloads use. */
export function templateFor(name: string, shared?: string): object {
  const secrets = [name, shared ?? []].flat().map((secret) => ({ secretRef: { name: secret } }))
  const envFrom = [{ configMapRef: { name } }, ...secrets]
  return { spec: { runtime: { sandbox: { containers: [{ name: "app", image: "app:1", envFrom }] } } } }
}

export const scaleSettings = { minReplicas: 1 }

export const deploymentName = (name: string, city: string): string => `${name}-main-${city.toLowerCase()}`

/** For the sides that have no Workload to make one from. */
export const deploymentSpec = (name: string, cityCode: string): object => ({
  workloadRef: { name, uid: name },
  placementName: "main",
  cityCode,
  template: templateFor(name),
  scaleSettings,
})

export const namesFor = (prefix: string, count: number): ReadonlyArray<string> =>
  Array.from({ length: count }, (_, index) => `${prefix}-${index}`)
