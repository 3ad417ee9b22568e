"""Chooses how to write a text: by a survey where that is clear, and else by trials on a sample."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ...codecs.fastest.arena cimport SLACK, Arena, borrow_arena
from ...codecs.fastest.side cimport CHOICE, SIZE, reject
from ...codecs.fastest.text cimport (
    AS_BASE64, AS_BYTES, AS_RECORDS, AS_SECTIONS, AS_STORED, AS_WORDS, MOST_DEPTH,
)
from .base64 cimport Base64Parts, split_base64
from .cells cimport LOG_SPLITTER, NO_SPLITTER, CellList, CellSplitter, split_cells
from .columns cimport RecordTable, read_cells
from .lists cimport StaticWriter, queue_stored
from .masks cimport PaddedText
from .records cimport write_records
from .sections cimport find_sections
from .sequence cimport HUGE_SEQUENCE, write_numbers
from .survey cimport TextPlans, is_noise, survey_text, take_sample
from .tokens cimport WordList, split_words
from .words cimport write_words

from lsazip.errors import DamagedError

cdef enum:
    SAMPLE_SHARE = 96
    LEAST_SAMPLE = 1 << 14
    LOG_HANDICAP = 24  # one part in so many: words are quicker, and gain more from the whole text
    TABLE_BONUS = 16   # one part in so many: a sample has too few rows to repay its tables
    BYTE_CAUTION = 4
    # Bytes that stay in memory between blocks. Some kinds of data fill the arena and others the
    # queue, and a file with both should not need the sum.
    KEPT_ARENA = 40 << 20
    KEPT_QUEUE = 16 << 20


cdef enum Attempt:
    # If a block asks for too much memory or work, it is written again in the next of these ways.
    FREELY
    IN_SHORT_SECTIONS  # of at most HUGE_SEQUENCE bytes
    AS_SHORT_BYTES     # such sections, all written as bytes, which always succeeds


cdef int write_bytes(StaticWriter writer, PaddedText text) except -1 nogil:
    """The text needs no padding."""
    cdef uint32_t* values = <uint32_t*>writer.arena.take(text.size, sizeof(uint32_t))
    cdef size_t i
    for i in range(text.size):
        values[i] = text.start[i]
    writer.side.code_number(CHOICE, AS_BYTES, AS_RECORDS)
    return write_numbers(writer, values, text.size, BYTE_CAUTION)


cdef int write_planned(
    StaticWriter writer, PaddedText text, const TextPlans* plans, CellSplitter splitter, int depth
) except -1 nogil:
    """Each method that turns out not to suit the text falls back on the next."""
    cdef uint64_t top = writer.arena.top
    cdef CellList cells
    cdef RecordTable table
    cdef WordList words
    if (
        splitter.type != NO_SPLITTER
        and split_cells(writer.arena, text, splitter, &cells)
        and read_cells(writer.arena, text, cells, &table)
    ):
        writer.side.code_number(CHOICE, AS_RECORDS, AS_RECORDS)
        write_records(writer, text, &table, write_text, depth)
        return writer.arena.release(top)
    writer.arena.release(top)
    if plans.has_words and split_words(writer.arena, text, plans.width, &words):
        writer.side.code_number(CHOICE, AS_WORDS, AS_RECORDS)
        write_words(writer, words, plans.width == 0)
        return writer.arena.release(top)
    writer.arena.release(top)
    if text.size > HUGE_SEQUENCE and not plans.is_repetitive:
        reject(b"its bytes take too much memory")
    write_bytes(writer, text)
    return writer.arena.release(top)


cdef int trial_size(
    StaticWriter writer, PaddedText sample, const TextPlans* plans, CellSplitter splitter
) except -1 with gil:
    cdef uint64_t work_top = writer.arena.top, queue_top = writer.queue.top
    cdef StaticWriter trial = StaticWriter(4 * sample.size, writer.arena, writer.queue)
    with nogil:
        write_planned(trial, sample, plans, splitter, MOST_DEPTH - 1)
    cdef int size = len(trial.finish())
    writer.arena.release(work_top)
    writer.queue.release(queue_top)
    if splitter.type == LOG_SPLITTER:
        return size + size // LOG_HANDICAP
    return size - size // TABLE_BONUS * (splitter.type != NO_SPLITTER)


cdef int write_text(StaticWriter writer, PaddedText text, int depth) except -1 nogil:
    cdef uint64_t top = writer.arena.top
    cdef TextPlans plans
    cdef PaddedText sample
    cdef int best = 0, least = 0, size, i
    survey_text(writer.arena, text, depth, &plans)
    if plans.n_splitters > 1:
        size = max(text.size // SAMPLE_SHARE, <uint32_t>LEAST_SAMPLE)
        take_sample(writer.arena, text, size, &sample)
        for i in range(plans.n_splitters):
            size = trial_size(writer, sample, &plans, plans.splitters[i])
            if i == 0 or size < least:
                best, least = i, size
        writer.arena.release(top)
    return write_planned(writer, text, &plans, plans.splitters[best], depth)


cdef int write_section(
    StaticWriter writer, PaddedText section, bint is_padded, Attempt attempt
) except -1 nogil:
    cdef uint64_t top = writer.arena.top
    cdef uint8_t* padded
    if is_noise(writer.arena, section):
        writer.side.code_number(CHOICE, AS_STORED, AS_STORED)
        return queue_stored(writer, section.start, section.size)
    if attempt == AS_SHORT_BYTES:
        write_bytes(writer, section)
        return writer.arena.release(top)
    if not is_padded:
        padded = <uint8_t*>writer.arena.take(section.size, 1)
        memset(padded + section.size, 0, SLACK)
        section.start = <uint8_t*>memcpy(padded, section.start, section.size)
    write_text(writer, section, 0)
    return writer.arena.release(top)


cdef int write_sections(
    StaticWriter writer, PaddedText block, bint is_padded, Attempt attempt
) except -1 nogil:
    cdef const uint32_t* end = find_sections(writer.arena, block, attempt != FREELY)
    cdef uint32_t done = 0
    if end[0] == block.size:
        return write_section(writer, block, is_padded, attempt)
    writer.side.code_number(CHOICE, AS_SECTIONS, AS_SECTIONS)
    while done < block.size:
        writer.side.code_number(SIZE, end[0] - done - 1, block.size - done - 1)
        write_section(writer, PaddedText(block.start + done, end[0] - done), False, attempt)
        done, end = end[0], end + 1
    return 0


cdef int write_base64(
    StaticWriter writer, Base64Parts parts, uint32_t size, Attempt attempt
) except -1 nogil:
    cdef uint32_t* gaps = <uint32_t*>writer.arena.take(parts.n_runs, sizeof(uint32_t))
    cdef uint32_t* sizes = <uint32_t*>writer.arena.take(parts.n_runs, sizeof(uint32_t))
    cdef uint32_t* layouts = <uint32_t*>writer.arena.take(parts.n_runs, sizeof(uint32_t))
    cdef size_t i
    for i in range(parts.n_runs):
        gaps[i], layouts[i] = parts.runs[i].gap, parts.runs[i].layout
        sizes[i] = parts.runs[i].n_groups - 1
    writer.side.code_number(CHOICE, AS_BASE64, AS_BASE64)
    write_numbers(writer, gaps, parts.n_runs, BYTE_CAUTION)
    write_numbers(writer, sizes, parts.n_runs, BYTE_CAUTION)
    write_numbers(writer, layouts, parts.n_runs, BYTE_CAUTION)
    writer.side.spend(size // 4)
    write_sections(writer, parts.rest, True, attempt)
    return write_sections(writer, parts.data, True, attempt)


cdef bytes write_block(PaddedText block, Arena arena, Arena queue, Attempt attempt):
    cdef StaticWriter writer = StaticWriter(block.size, arena, queue)
    cdef uint64_t top = arena.top
    cdef Base64Parts parts
    with nogil:
        if attempt != AS_SHORT_BYTES and split_base64(arena, block, &parts):
            write_base64(writer, parts, block.size, attempt)
        else:
            arena.release(top)
            write_sections(writer, block, False, attempt)
    return writer.finish()


def encode_block(const uint8_t[::1] block not None):
    """The payload, or None for noise. Unlike Deflate's, it is the same on every machine."""
    cdef PaddedText unpadded = PaddedText(&block[0], block.shape[0])
    cdef Arena arena = borrow_arena(20 * unpadded.size), queue = borrow_arena(10 * unpadded.size)
    cdef bint is_stored
    arena.other = queue
    try:
        with nogil:
            is_stored = is_noise(arena, unpadded)
        if is_stored:
            return None
        for attempt in (FREELY, IN_SHORT_SECTIONS):
            try:
                return write_block(unpadded, arena, queue, attempt)
            except DamagedError:  # the writer passed a limit on work or memory
                arena.clear(0)
                queue.clear(KEPT_QUEUE)
        return write_block(unpadded, arena, queue, AS_SHORT_BYTES)
    finally:
        arena.other = None
        queue.give_back(KEPT_QUEUE)
        arena.give_back(KEPT_ARENA)
