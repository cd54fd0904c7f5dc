/** Direct mode on the test clock, with one cell. */
import { expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { mirrorController } from "../../../../controllers/mod.ts"
import { Instances } from "../../../../domain/api/instance.ts"
import { Annotation, Finalizer, Label } from "../../../../domain/api/keys.ts"
import { WorkloadDeployments } from "../../../../domain/api/workload_deployment.ts"
import { mirrorOf } from "../../../../domain/instances/mirror.ts"
import { newInstance } from "../../../../domain/instances/instance.ts"
import { Secrets } from "../../../../domain/kube/core.ts"
import { ClusterClient } from "../../../../infra/cluster/client.ts"
import { Unreachable } from "../../../../infra/cluster/errors.ts"
import { MakeCellClient } from "../../../../infra/federation/direct/cell_client.ts"
import { directFederator } from "../../../../infra/federation/direct/mod.ts"
import { Federator, Settings } from "../../../../infra/mod.ts"
import { memoryCluster } from "../../../../infra/testing/mod.ts"
import { after } from "../../../support/in_memory.ts"
import { condition } from "../../../support/tenant.ts"
import { deployment } from "../../domain/admission/template/_fixtures.ts"
import { scriptedServer, stored } from "../_server.ts"

const MIB = 1024 * 1024
const THERE = "ns-00000000-0000-0000-0000-000000000000"

const connected = Effect.fnUntraced(function* (cell: ClusterClient["Service"]) {
  const [project, server] = [memoryCluster({ cellCacheLimitBytes: MIB }), scriptedServer()]
  const settings = yield* Effect.provide(Settings, project.layer)
  const metadata = {
    ...stored("dfw", settings.namespace).metadata,
    labels: { [Label.topologyCity]: "DFW" },
    annotations: { [Annotation.clusterId]: "kube-system" },
    finalizers: [Finalizer.federator],
  }
  // The same cluster's, and older. It counts only once a Cell refers to it.
  const spare = { ...metadata, name: "a-spare", uid: "a-spare", labels: {}, finalizers: [] }
  server.set(
    Secrets,
    [metadata, spare].map((own) => ({ metadata: own, data: { kubeconfig: "eA==" } })),
  )
  const client = { ...server.client, patch: () => Effect.never }
  const services = yield* Layer.build(
    Layer.provideMerge(directFederator, Layer.merge(project.layer, Layer.succeed(ClusterClient, client))),
  ).pipe(Effect.provideService(MakeCellClient, () => Effect.succeed(cell)))
  const web = project.deployments.put(deployment("web", "DFW"))
  const observed = project.instances.put(newInstance(web, 0, settings, 0))
  project.instances.delete(observed.metadata)
  const mirror = project.instances.put(mirrorOf(web, observed))
  const federator = yield* Effect.provide(Federator, services)
  return {
    view: () => federator.view(web)._tag,
    mirror: () => project.instances.get(mirror.metadata),
    project,
    startMirroring: Effect.provide(mirrorController, services),
  }
})

const large = (name: string) => ({ ...stored(name, THERE), spec: { filler: "x".repeat(MIB / 2) } })

it.effect(
  "G9: goes on using a cell where one tenant has too many Instances, and says that the mirrors are unknown",
  () =>
    Effect.gen(function* () {
      const cell = scriptedServer()
      cell.set(Instances, ["a", "b", "c"].map(large))
      const { view, mirror, startMirroring } = yield* connected(cell.client)
      yield* startMirroring
      yield* after(30)
      expect(view()).toBe("Healthy")
      expect(condition(mirror(), "Ready")).toMatchObject({
        status: "Unknown",
        message: expect.stringContaining("more Instances"),
      })

      cell.set(Instances, [])
      yield* after(70)
      expect([view(), mirror()]).toEqual(["Healthy", undefined])
    }),
)

it.effect("does not use a cell that holds too many deployments", () =>
  Effect.gen(function* () {
    const cell = scriptedServer()
    cell.set(WorkloadDeployments, ["a", "b", "c"].map(large))
    const { view } = yield* connected(cell.client)
    yield* after(30)
    expect(view()).toBe("CellUnreachable")
  }),
)

it.effect("uses a cell within 10 s of its return, although the lists that were sent as it fell silent are lost", () =>
  Effect.gen(function* () {
    const cell = scriptedServer()
    let isUp = true
    const lost = Effect.andThen(Effect.sleep("1 minute"), Effect.fail(new Unreachable({ message: "no answer" })))
    cell.watch = () => Effect.andThen(Effect.sleep("22 seconds"), Effect.fail(new Unreachable({ message: "silent" })))
    const { view } = yield* connected({
      ...cell.client,
      get: (...request) => Effect.suspend(() => (isUp ? cell.client.get(...request) : lost)),
      list: (...request) => Effect.suspend(() => (isUp ? cell.client.list(...request) : lost)),
    })
    yield* after(20)
    expect(view()).toBe("Healthy")
    isUp = false
    yield* after(30)
    expect(view()).toBe("CellUnreachable")
    isUp = true
    yield* after(10)
    expect(view()).toBe("Healthy")
  }),
)

it.effect("tells at once that a Secret is no longer used, although its cell is down and so wakes nobody", () =>
  Effect.gen(function* () {
    const down = () => Effect.fail(new Unreachable({ message: "refused" }))
    const { project } = yield* connected({ ...scriptedServer().client, get: down, list: down })
    yield* after(30)
    const messages = () => project.events.map(({ reason }) => reason)
    expect(messages()).toEqual(["CellUnreachable"])

    const metadata = { name: "second", labels: { [Label.topologyCity]: "DFW" } }
    project.cells.put({ metadata, spec: { secretRef: { name: "a-spare" } } })
    yield* after(1)
    expect(messages()).toEqual(["CellUnreachable", "CellNotUsed"])
  }),
)
