// The profile, read in the order in which the exporter packs it.
import { Unpacker } from "./unpack.js";

/** @typedef {Awaited<ReturnType<typeof readProfile>>} Profile */
/** @typedef {Profile["functions"][number]} Routine A function, or what stands in a frame for one. */
/** @typedef {Profile["binaries"][number]} Binary */
/** @typedef {Profile["markers"][number]} Marker */
/** @typedef {Profile["hotLines"][number]} HotLine */

const KINDS = /** @type {const} */ ([
	"all",
	"cut",
	"folded",
	"process",
	"named",
	"inlined",
	"unnamed",
]);
const UNITS = /** @type {const} */ (["events", "cpu", "wall"]);

/** @param {Routine} routine */
export function isCode(routine) {
	return routine.binary !== undefined;
}

/** @param {Unpacker} data */
function readFacts(data) {
	return {
		device: {
			address: data.text(),
			hostname: data.text(),
			kernel: data.text(),
			machine: data.text(),
			cpu: data.text(),
			cpuCount: data.number(),
		},
		recording: {
			dateMs: data.number(),
			recorder: data.text(),
			version: data.text(),
			command: data.text(),
			exporterVersion: data.text(),
		},
		event: {
			name: data.text(),
			unit: UNITS[data.number()],
			frequency: data.number(),
			recordedSamples: data.number(),
		},
		programFaults: data.list(() => data.text()),
		health: {
			isCut: data.flag(),
			damagedBytes: data.number(),
			lostSamples: data.number(),
			lostMarkers: data.number(),
			throttles: data.number(),
			misorderedRecords: data.number(),
		},
		stacks: {
			samples: data.number(),
			guessed: data.number(),
			cut: data.number(),
			faults: data.list(() => ({
				binary: data.text(),
				samples: data.number(),
				isGuess: data.flag(),
				misleads: data.flag(),
				cause: data.text(),
				remedy: data.text(),
			})),
		},
	};
}

/** @param {Unpacker} data */
function readCode(data) {
	const binaries = data.list(() => ({
		name: data.text(),
		buildId: data.text(),
		samples: data.number(),
		unnamed: data.number(),
		verdict: data.text(),
		reason: data.text(),
		remedy: data.text(),
	}));
	const nameDoubts = data.list(() => ({
		text: data.text(),
		remedy: data.text(),
		misleads: data.flag(),
	}));
	const functions = data.list(() => {
		const kind = KINDS[data.number()];
		const name = data.text();
		const place = data.number();
		const binary = place ? binaries[place - 1] : undefined;

		return {
			kind,
			name: name || `[unnamed in ${binary?.name.replace(/^\[(.*)\]$/, "$1")}]`,
			binary,
			isKernel: data.flag(),
			wholeTotal: data.number(),
		};
	});
	const hotLines = data.list(() => ({
		function: data.number(),
		file: data.text(),
		line: data.number(),
		mayHaveChanged: data.number() > 0,
		firstTextLine: data.number(),
		texts: data.list(() => data.text()),
	}));

	return { binaries, nameDoubts, functions, hotLines };
}

/** @param {Unpacker} data */
function readTracks(data) {
	const threads = data.list(() => ({ name: data.text(), tid: String(data.number() | 0) }));
	const otherCount = data.number();
	let time = 0;

	if (otherCount) threads.push({ name: `${otherCount} more`, tid: "" });
	const markers = data.list(() => {
		const name = data.text();

		time += data.number();
		return {
			name,
			start: time,
			duration: data.number(),
			isInterval: data.flag(),
			isPartial: data.flag(),
		};
	});
	return { threads, markers, omittedMarkers: data.number() };
}

/**
 * Slot N lasts from edge N to edge N + 1, in nanoseconds.
 * @param {Unpacker} data
 */
function readSlots(data) {
	const step = data.number();
	const followsMarkers = data.flag();
	const count = data.number();
	const edges = new Float64Array(count + 1);

	for (let slot = 0; slot < count; slot++) edges[slot + 1] = edges[slot] + data.number();
	return { step, followsMarkers, count, edges, span: edges[count] };
}

/**
 * Nodes are in depth-first order, so those below a node lie between it and its end.
 * A label is twice a function's number, plus one if the frame was guessed.
 * @param {Unpacker} data
 * @param {number} functionCount
 */
function readNodes(data, functionCount) {
	const count = data.number();
	const parents = new Uint32Array(count);
	const labels = new Uint32Array(count);
	const ends = new Uint32Array(count).fill(count);
	/** @type {number[][]} */
	const calleesOf = Array.from({ length: functionCount }, () => []);

	for (let node = 1; node < count; node++) {
		let parent = node - 1;

		for (let climb = data.number(); climb > 0; climb--) {
			ends[parent] = node;
			parent = parents[parent];
		}
		parents[node] = parent;
	}
	for (let node = 1; node < count; node++) {
		const callees = calleesOf[labels[parents[node]] >> 1];
		const place = data.number() || callees.push(data.number());

		labels[node] = callees[place - 1];
	}
	return { count, parents, labels, ends };
}

/**
 * A cell is the samples that agree in node, slot, thread and line.
 * @param {Unpacker} data
 * @param {number} nodeCount
 */
function readCells(data, nodeCount) {
	const starts = new Uint32Array(nodeCount + 1);

	for (let node = 0; node < nodeCount; node++) starts[node + 1] = starts[node] + data.number();
	const count = starts[nodeCount];
	const slots = data.fill(new Uint32Array(count));

	for (let node = 0; node < nodeCount; node++)
		for (let cell = starts[node] + 1; cell < starts[node + 1]; cell++)
			slots[cell] += slots[cell - 1];
	return {
		count,
		starts,
		slots,
		threads: data.fill(new Uint8Array(count)),
		lines: data.fill(new Uint8Array(count)),
		samples: data.fill(new Uint32Array(count)),
		periods: data.fill(new Float64Array(count)),
	};
}

/**
 * For each node, the one whose function holds its code. Self time goes there, as in the text report.
 * @param {ReturnType<typeof readNodes>} nodes
 * @param {{kind: string}[]} functions
 */
function findHolders(nodes, functions) {
	const isInlined = Uint8Array.from(functions, ({ kind }) => Number(kind === "inlined"));
	const holders = new Uint32Array(nodes.count);

	for (let node = 1; node < nodes.count; node++)
		holders[node] = isInlined[nodes.labels[node] >> 1] ? holders[nodes.parents[node]] : node;
	return holders;
}

/**
 * @param {string} packedFacts
 * @param {string} packedSamples
 */
export async function readProfile(packedFacts, packedSamples) {
	const [head, body] = await Promise.all([packedFacts, packedSamples].map(Unpacker.open));
	const facts = { ...readFacts(head), ...readCode(head), ...readTracks(head) };
	const folding = { samples: body.number(), minPeriod: body.number() };
	const slots = readSlots(body);
	const nodes = readNodes(body, facts.functions.length);
	const cells = readCells(body, nodes.count);

	return { ...facts, folding, slots, nodes, cells, holders: findHolders(nodes, facts.functions) };
}
