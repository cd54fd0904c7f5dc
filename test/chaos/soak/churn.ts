/** Rounds of work that each leave the fleet as full as it was, and never use a name twice. */
import type { Fleet } from "../../../sandbox/mod.ts"
import { Api } from "../../support/api.ts"
import { configMap, configMapEnv, placements, secret, secretEnv, template, workload } from "../../support/manifests.ts"
import { eventually } from "../../support/wait.ts"

/** Each round adds a group of Workloads and sources, changes the last round's, and deletes the one before. */
const WORKLOADS_PER_ROUND = 3
const ROUNDS_PER_NAMESPACE = 3

interface Group {
  readonly round: number
  readonly api: Api
  readonly cellNamespace: string
  readonly workloads: string[]
}

const templateOf = (round: number, image: string) => ({
  image,
  env: [secretEnv("KEY", `db-${round}`, "key"), configMapEnv("LEVEL", `config-${round}`, "level", { snapshot: true })],
})

const untilReady = ({ api, workloads }: Group) =>
  eventually(async () => {
    for (const name of workloads) {
      const { metadata, status } = await api.get("Workload", name)
      const ready = status?.conditions?.find(({ type }: any) => type === "Ready")
      if (ready?.status !== "True" || ready.observedGeneration !== metadata.generation) {
        throw new Error(`Workload ${api.namespace}/${name} is not Ready: ${ready?.message}`)
      }
    }
  })

export function makeChurn(fleet: Fleet) {
  const project = Api.fromKubeconfig(fleet.project.kubeconfig)
  const cells = fleet.cities.map((city) => Api.fromKubeconfig(fleet.cell(city).kubeconfig))
  const citiesFrom = (first: number) => [first, first + 1].map((n) => fleet.cities[n % fleet.cities.length]!)
  const groups: Group[] = []
  let rounds = 0

  async function newTenant(round: number) {
    const { metadata } = await project.create({ kind: "Namespace", metadata: { name: `soak-${round}` } })
    return { api: project.in(metadata.name), cellNamespace: `ns-${metadata.uid}` }
  }

  async function add(round: number): Promise<Group> {
    const { api, cellNamespace } = round % ROUNDS_PER_NAMESPACE === 0 ? await newTenant(round) : groups.at(-1)!
    const workloads = Array.from({ length: WORKLOADS_PER_ROUND }, (_, n) => `w${round}-${n}`)
    for (const [n, name] of workloads.entries()) {
      await api.create(workload(name, { cities: citiesFrom(n), ...templateOf(round, "app:1") }))
      // The first one waits for its sources.
      if (n > 0) continue
      await api.create(secret(`db-${round}`, { key: `first-${round}` }))
      await api.create(configMap(`config-${round}`, { level: `info-${round}` }))
    }
    const group = { round, api, cellNamespace, workloads }
    await untilReady(group)
    return group
  }

  async function change(group: Group): Promise<void> {
    const { round, api, workloads } = group
    await api.patch("Secret", `db-${round}`, { stringData: { key: `second-${round}` } })
    await api.patch("Workload", workloads[0]!, { spec: { template: template(templateOf(round, "app:2")) } })
    await api.patch("Workload", workloads[1]!, { spec: { placements: placements(citiesFrom(2), 2) } })
    await untilReady(group)
  }

  async function remove({ round, api, cellNamespace, workloads }: Group): Promise<void> {
    await api.delete("Secret", `db-${round}`)
    for (const name of workloads) await api.delete("Workload", name)
    await api.delete("ConfigMap", `config-${round}`)
    await eventually(async () => {
      const left = (await api.names("Workload")).filter((name) => workloads.includes(name))
      if (left.length > 0) throw new Error(`Workload ${api.namespace}/${left[0]} does not go`)
    })
    if ((round + 1) % ROUNDS_PER_NAMESPACE > 0) return
    await project.delete("Namespace", api.namespace!)
    // Cellgate never deletes a cell's namespace. That is for the cell's operator.
    for (const cell of cells) await cell.delete("Namespace", cellNamespace)
  }

  return {
    /** Returns when all that it started is Ready or gone. */
    async round(): Promise<void> {
      const [oldest, previous] = [groups.length > 1 ? groups.shift() : undefined, groups.at(-1)]
      const [added] = await Promise.all([add(rounds++), previous && change(previous), oldest && remove(oldest)])
      groups.push(added)
    },
    made: () => `${rounds * WORKLOADS_PER_ROUND} Workloads in ${Math.ceil(rounds / ROUNDS_PER_NAMESPACE)} namespaces`,
  }
}
