/** The main story in steps, each with what must hold once it has settled. */
import { expect } from "vitest"
import { configMap, configMapEnv, placements, secret, secretEnv, template, workload } from "../manifests.ts"
import { condition, valuesOf } from "../tenant.ts"
import type { Installation } from "./installation.ts"

type Objects = Record<string, any>

export interface Step {
  readonly name: string
  act(installation: Installation): Promise<unknown>
  check(objects: Objects): void
}

const envFrom = (source: string) => [
  configMapEnv("LEVEL", "config", "level", { snapshot: true }),
  secretEnv("PASSWORD", source, "password"),
]

/** As `Kind name`, without the Namespace, which stays. */
const contentsOf = (objects: Objects, cluster: string) =>
  Object.keys(objects)
    .filter((id) => id.startsWith(`${cluster} `) && objects[id].kind !== "Namespace")
    .map((id) => id.slice(cluster.length + 1).replaceAll(/#\d+/g, "#"))

function expectRunning(objects: Objects, city: string, source: string, saw: object): void {
  const deployment = `web-main-${city.toLowerCase()}`
  const { metadata } = objects["project Workload web"]
  const ready = { status: "True", observedGeneration: metadata.generation }
  expect(condition(objects["project Workload web"], "Ready")).toMatchObject(ready)
  expect(condition(objects[`project Instance ${deployment}-0`], "Ready")).toMatchObject({ status: "True" })
  expect(objects[`${city} Pod ${deployment}-0`].saw).toEqual(saw)
  expect(contentsOf(objects, city)).toEqual([
    "ConfigMap config-#",
    `Instance ${deployment}-0`,
    `Pod ${deployment}-0`,
    `Secret ${source}`,
    `WorkloadDeployment ${deployment}`,
  ])
  expect(valuesOf(objects[`${city} Secret ${source}`])).toEqual(valuesOf(objects[`project Secret ${source}`]))
  const reports = Object.values(objects).filter(({ kind }) => kind === "SourceReport")
  const arrived = { spec: { cities: [{ city, version: "current" }] } }
  expect(reports).toMatchObject([arrived, arrived])
}

export const story: ReadonlyArray<Step> = [
  {
    name: "the cells join",
    async act({ system, cells }) {
      for (const { name, secretName } of cells) {
        const metadata = { name: secretName, labels: { "topology.datum.net/city-code": name } }
        await system.create(secret(secretName, { kubeconfig: "unused: the client is swapped" }, { metadata }))
      }
    },
    check(objects) {
      for (const name of ["cell-dfw", "cell-ord"]) {
        expect(objects[`system Secret ${name}`].metadata.finalizers).toEqual(["compute.datumapis.com/federator"])
      }
    },
  },
  {
    name: "the Workload waits for its Secret",
    async act({ tenant }) {
      await tenant.create(configMap("config", { level: "info" }))
      await tenant.create(workload("web", { env: envFrom("db"), spec: { revisionHistoryLimit: 0 } }))
    },
    check(objects) {
      for (const id of ["Workload web", "WorkloadDeployment web-main-dfw", "Instance web-main-dfw-0"]) {
        expect(condition(objects[`project ${id}`], "Ready")).toMatchObject({ reason: "SourceNotFound" })
      }
      const held = ["ConfigMap config-#", "Instance web-main-dfw-0", "WorkloadDeployment web-main-dfw"]
      expect(contentsOf(objects, "DFW")).toEqual(held)
    },
  },
  {
    name: "the Secret arrives",
    act: ({ tenant }) => tenant.create(secret("db", { password: "one" })),
    check: (objects) => expectRunning(objects, "DFW", "db", { LEVEL: "info", PASSWORD: "one" }),
  },
  {
    name: "the Secret is rotated",
    act: ({ tenant }) => tenant.patch("Secret", "db", { stringData: { password: "two" } }),
    check(objects) {
      expect(valuesOf(objects["DFW Secret db"])).toEqual({ password: "two" })
      expectRunning(objects, "DFW", "db", { LEVEL: "info", PASSWORD: "one" })
    },
  },
  {
    name: "it rolls to a new snapshot and another Secret",
    async act({ tenant }) {
      await tenant.patch("ConfigMap", "config", { data: { level: "debug" } })
      await tenant.create(secret("vault", { password: "three" }))
      await tenant.patch("Workload", "web", { spec: { template: template({ env: envFrom("vault") }) } })
    },
    check: (objects) => expectRunning(objects, "DFW", "vault", { LEVEL: "debug", PASSWORD: "three" }),
  },
  {
    name: "the Workload moves",
    act: ({ tenant }) => tenant.patch("Workload", "web", { spec: { placements: placements(["ORD"]) } }),
    check(objects) {
      expectRunning(objects, "ORD", "vault", { LEVEL: "debug", PASSWORD: "three" })
      expect(contentsOf(objects, "DFW")).toEqual([])
    },
  },
  {
    name: "the Workload is deleted",
    act: ({ tenant }) => tenant.delete("Workload", "web"),
    check(objects) {
      expect(contentsOf(objects, "project")).toEqual(["ConfigMap config", "Secret db", "Secret vault"])
      expect([...contentsOf(objects, "DFW"), ...contentsOf(objects, "ORD")]).toEqual([])
    },
  },
]
