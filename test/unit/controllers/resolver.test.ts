import { expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { resolverController, revisionController, workloadController } from "../../../controllers/mod.ts"
import { Federator, SourceReader, Unreachable } from "../../../infra/mod.ts"
import { memoryCluster } from "../../../infra/testing/mod.ts"
import { after, inTenant, key, settle } from "../../support/in_memory.ts"
import { placements, secretEnv, template, workload } from "../../support/manifests.ts"

const env = [secretEnv("PASSWORD", "db", "password")]

/** No watch tells of a rotation. */
const withLaggingCache = Effect.gen(function* () {
  const cluster = memoryCluster({})
  const rotate = () => cluster.secrets.put({ metadata: key("db"), type: "Opaque", data: { password: "b25l" } })
  const first = rotate().metadata.resourceVersion
  const reader = yield* Effect.provide(Effect.service(SourceReader), cluster.layer)
  const server = { reads: 0, isUp: true }
  const lagging = Layer.succeed(SourceReader, {
    ...reader,
    subscribe: () => {},
    describeFresh: (source) =>
      Effect.suspend(
        () => (server.reads++, server.isUp ? reader.describe(source) : new Unreachable({ message: "down" })),
      ),
  })
  yield* Effect.all([revisionController, workloadController, resolverController]).pipe(
    Effect.provide(Layer.mergeAll(cluster.layer, Federator.local, lagging)),
  )
  const place = (cities: Array<string>) => {
    const web = cluster.workloads.get(key("web")) ?? inTenant(workload("web", { env }))
    cluster.workloads.put({ ...web, spec: { ...web.spec, placements: placements(cities) } })
    return settle
  }
  const deploymentIn = (city: string): any => cluster.deployments.get(key(`web-main-${city}`))
  const recorded = (city: string) => deploymentIn(city).status?.templates?.at(-1)?.sources[0].version
  return { cluster, server, first, rotate, place, deploymentIn, recorded }
})

it.effect("reads a source once for all of a new Workload's cities", () =>
  Effect.gen(function* () {
    const { server, first, place, recorded } = yield* withLaggingCache
    yield* place(["DFW", "ORD", "AMS"])
    expect(["dfw", "ord", "ams"].map(recorded)).toEqual([first, first, first])
    expect(server.reads).toBe(1)
  }),
)

it.effect("G2: reads again for a city that is added in the same instant, after a rotation", () =>
  Effect.gen(function* () {
    const { first, rotate, place, recorded } = yield* withLaggingCache
    yield* place(["DFW"])
    const second = rotate().metadata.resourceVersion
    yield* place(["DFW", "ORD"])
    expect(["dfw", "ord"].map(recorded)).toEqual([first, second])
  }),
)

it.effect("G2: reads again for a template that is saved on the deployment itself", () =>
  Effect.gen(function* () {
    const { cluster, rotate, place, deploymentIn, recorded } = yield* withLaggingCache
    yield* place(["DFW"])
    const [second, deployment] = [rotate().metadata.resourceVersion, deploymentIn("dfw")]
    cluster.deployments.put({
      ...deployment,
      spec: { ...deployment.spec, template: template({ env, image: "app:2" }) },
    })
    yield* settle
    expect(recorded("dfw")).toBe(second)
  }),
)

it.effect("shares no read that has failed with the retry", () =>
  Effect.gen(function* () {
    const { server, first, place, recorded } = yield* withLaggingCache
    server.isUp = false
    yield* place(["DFW", "ORD"])
    expect(recorded("dfw")).toBeUndefined()
    server.isUp = true
    yield* after(0.5)
    expect(["dfw", "ord"].map(recorded)).toEqual([first, first])
  }),
)
