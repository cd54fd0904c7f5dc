/** A project is lost, and its tenant is restored into another. */
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { expect } from "vitest"
import { startCluster } from "../../sandbox/cluster/cluster.ts"
import { claimFolder } from "../../sandbox/folder.ts"
import type { Fleet } from "../../sandbox/mod.ts"
import { findClusterPrograms } from "../../sandbox/process/programs.ts"
import { makeSupervisor } from "../../sandbox/process/supervisor.ts"
import { startManager, timingsVariable } from "../../sandbox/topology/manager.ts"
import { Api } from "./api.ts"
import { expectFailure, expectSuccess, runCellgate } from "./cellgate.ts"
import { expectValues, heldBy } from "./checks.ts"
import { launch } from "./fleet.ts"
import { configMap, configMapEnv, secret, secretEnv, workload } from "./manifests.ts"
import { application, claim, deployment, expectGone } from "./objects.ts"
import { FEWER_METRICS, managerMain } from "./prepare.ts"
import { Tenant } from "./tenant.ts"
import { SHORT } from "./timings.ts"
import { consistently, eventually } from "./wait.ts"
import { countWrites } from "./writes.ts"

/** A new installation with no cells, or on the fleet's hub. Its folder can stand for a sandbox's. */
export async function launchSuccessor(fleet: Fleet) {
  const successor = await launch(
    Effect.fnUntraced(function* (dir: string) {
      const supervisor = yield* makeSupervisor(yield* claimFolder(dir))
      const programs = yield* findClusterPrograms
      const options = { name: "project", roles: ["manager"], programs, apiServerArgs: FEWER_METRICS }
      const cluster = yield* startCluster(supervisor, options)
      yield* startManager(supervisor, {
        name: "manager",
        cluster,
        serviceAccount: "cellgate-manager",
        mode: fleet.mode,
        controllers: ["management"],
        settings: [],
        main: managerMain(),
        env: timingsVariable(SHORT),
        args: fleet.hub ? ["--federation-kubeconfig", fleet.hub.managerKubeconfig] : [],
      })
      return { dir, kubeconfig: cluster.kubeconfig }
    }),
  )
  const { dir, kubeconfig } = successor
  writeFileSync(join(dir, "sandbox.json"), JSON.stringify({ ...fleet.info(), project: kubeconfig }))
  const hub = fleet.hub ? ["--federation-kubeconfig", fleet.hub.managerKubeconfig] : []
  return {
    ...successor,
    api: Api.fromKubeconfig(kubeconfig),
    takeover: (...args: string[]) => runCellgate(["takeover", ...args, ...hub], { KUBECONFIG: kubeconfig }),
  }
}
export type Successor = Awaited<ReturnType<typeof launchSuccessor>>

const web = (cities: string[], image = "app:1") =>
  workload("web", {
    cities,
    image,
    env: [
      secretEnv("PASSWORD", "db", "password"),
      secretEnv("KEY", "signing", "key", { snapshot: true }),
      configMapEnv("MODE", "settings", "mode", { snapshot: true }),
    ],
    // A later stage would keep the template that it was made with.
    spec: { rollout: { stages: cities.map((city) => ({ cities: [city] })) } },
  })

const inGit = (cities: string[]) => [
  secret("db", { password: "first" }),
  secret("signing", { key: "frozen" }),
  configMap("settings", { mode: "fast" }),
  web(cities),
  application("store", [claim("files"), deployment("api", { envFrom: [{ configMapRef: { name: "settings" } }] })], {
    sources: [{ kind: "ConfigMap", name: "settings", snapshot: true }],
  }),
]

/** The UID of all that must outlive a takeover, on every cell. */
export async function survivors(t: Tenant): Promise<Record<string, string>> {
  const found: Record<string, string> = {}
  for (const city of t.cities)
    for (const kind of ["Pod", "PersistentVolumeClaim", "Secret", "ConfigMap"])
      for (const { metadata } of await t.cell(city).list(kind))
        if (!metadata.name.startsWith("extra") && !metadata.deletionTimestamp)
          found[`${city} ${kind}/${metadata.name}`] = metadata.uid
  return found
}

export async function tenantNamespaces(t: Tenant, city: string): Promise<string[]> {
  const all = await t.cell(city).in(undefined).list("Namespace")
  return all
    .filter(({ metadata }) => metadata.labels["meta.datumapis.com/upstream-namespace"] === t.name)
    .map(({ metadata }) => metadata.name)
}

/** Gives the restored tenant, and what the command printed. */
export async function takeoverStory(fleet: Fleet, next: Successor) {
  const old = await Tenant.create(fleet.dir)
  const { cities } = old
  await old.add(...inGit(cities), workload("extra"))
  await expectSuccess(next.takeover("--hold"))
  for (const name of ["web", "store", "extra"]) await old.ready(name)
  const before = await survivors(old)
  expect(Object.keys(before).filter((key) => key.includes("Pod/"))).toHaveLength(cities.length + 1)
  const expectUndisturbed = async () => {
    expect(await survivors(old)).toEqual(before)
    for (const city of cities) expect(await tenantNamespaces(old, city)).toEqual([old.cellNamespace])
  }

  // Nothing is matched by its name without the command (G4), and nothing starts.
  const t = await Tenant.create(next.dir, old.name)
  await t.add(...inGit(cities))
  for (const name of ["web", "store"])
    await t.until("Workload", name, "Ready", heldBy("NamespaceConflict", "cellgate takeover"))
  const writes = await countWrites(next.api, fleet.hub ? Api.fromKubeconfig(fleet.hub.kubeconfig) : old.cell("DFW"))
  const dryRun = await expectSuccess(next.takeover("--dry-run"))
  expect(dryRun).toMatch(/keeps +dfw +WorkloadDeployment "web-main-dfw"/)
  expect(dryRun).toMatch(/keeps +dfw +WorkloadDeployment "store-manifests-dfw"/)
  expect(dryRun).toMatch(/removes +dfw +WorkloadDeployment "extra-main-dfw" +its Workload is not restored/)
  expect(dryRun).not.toMatch(/updates|starts/)
  await expectFailure(next.takeover(), "--prune")
  // A hub's aggregated API server asks for a review whenever its last answer has lapsed.
  const isRoutine = (key: string) => key.includes("clusters") || (fleet.hub && key === "POST subjectaccessreviews")
  expect((await writes()).map((each) => Object.keys(each).filter((key) => !isRoutine(key)))).toEqual([[], []])

  await expectFailure(next.takeover("--prune", "--patience", "90s"), "still runs")
  await Effect.runPromise(fleet.process("manager").stop)
  await expectUndisturbed()
  expect(await old.cell("DFW").get("Pod", "extra-main-dfw-0")).toBeDefined()

  const said = await expectSuccess(next.takeover("--prune", "--patience", "1s"))
  for (const name of ["web", "store"]) await t.ready(name)
  await expectGone(old.cell("DFW"), "WorkloadDeployment", "extra-main-dfw")
  await eventually(async () => expect(await t.project.names("Instance")).toHaveLength(cities.length))
  expect(await expectSuccess(next.takeover())).toContain("Nothing to take over")

  // The earlier manager comes back, and finds nothing that is its own.
  await Effect.runPromise(fleet.process("manager").start)
  await old.project.patch("Secret", "db", { stringData: { password: "stale" } })
  await t.project.patch("Secret", "db", { stringData: { password: "second" } })
  for (const city of cities) await expectValues(old.cell(city), "Secret", "db", { password: "second" })
  await expectSuccess(next.takeover("--release"))
  await consistently(expectUndisturbed)
  await Effect.runPromise(fleet.process("manager").stop)
  expect(await old.cell("DFW").get("WorkloadDeployment", "extra-main-dfw")).toBeUndefined()

  await t.project.patch("Workload", "web", { spec: web(cities, "app:2").spec })
  await t.ready("web")
  expect((await old.cell("DFW").get("Pod", "web-main-dfw-0")).spec.containers[0].image).toBe("app:2")
  expect(old.podSaw("DFW", "web-main-dfw-0").env).toEqual({ PASSWORD: "second", KEY: "frozen", MODE: "fast" })
  return { old, t, said }
}
