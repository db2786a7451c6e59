use super::*;

fn boundary_values() -> Vec<u64> {
    (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit, 0x5a5a_a5a5_1234_5679 >> bit]).chain([u64::MAX]).collect()
}

#[test]
fn branch_free_chunks_agree_with_the_general_ones() {
    let (mut quick, mut general) = (BitWriter::top_level(), BitWriter::top_level());
    for value in boundary_values() {
        quick.vbr6(value);
        general.vbr(value, 6);
    }
    let bytes = quick.finish();
    assert_eq!(bytes, general.finish());
    let (mut quick, mut general) = (BitCursor::new(&bytes), BitCursor::new(&bytes));
    for value in boundary_values() {
        assert_eq!((quick.vbr6(), general.vbr(6)), (value, value));
    }
    assert!(!quick.overran());
}

#[test]
fn appending_at_any_offset_equals_writing_in_place() {
    for offset in 0..64 {
        let [mut joined, mut whole, mut part] = [(); 3].map(|()| BitWriter::top_level());
        joined.fixed(0, offset);
        whole.fixed(0, offset);
        whole.record(7, &boundary_values());
        part.record(7, &boundary_values());
        joined.append(&part);
        assert_eq!(joined.finish(), whole.finish());
    }
}

#[test]
fn records_come_back_through_inherited_and_own_abbreviations() {
    const NAME: Abbreviation =
        Abbreviation { id: 4, scalars: &[Scalar::Literal(9), Scalar::Vbr(4)], tail: Tail::Array(Scalar::Char6) };
    const DATA: Abbreviation = Abbreviation { id: 4, scalars: &[Scalar::Fixed(3)], tail: Tail::Blob };
    let mut out = BitWriter::top_level();
    out.block_info(&[(8, &[&NAME])]);
    out.block(8, 3, |out| {
        out.with_array(&NAME, &[1000], b"a._Z");
        out.block(9, 5, |out| {
            out.define(&[&DATA]);
            out.blob_header(&DATA, &[5], 5);
            out.aligned_bytes(b"abcde");
        });
    });
    let bytes = out.finish();

    let mut operands = Operands::default();
    let mut top = BlockReader::top_level(&bytes);
    let info = BlockInfo::read(next_block(&mut top)).unwrap();
    let mut outer = next_block(&mut top).enter(&info);
    assert_eq!(outer.next_record(&mut operands).unwrap(), Some(9));
    assert_eq!(*operands, [1000, 97, 46, 95, 90]);
    let mut inner = next_block(&mut outer).enter(&info);
    assert_eq!(inner.next_record(&mut operands).unwrap(), Some(5));
    assert_eq!(inner.blob(), b"abcde");
    assert_eq!(outer.next_record(&mut operands).unwrap(), None);
}

#[test]
fn an_absurd_operand_count_is_refused_before_allocating() {
    let mut out = BitWriter::top_level();
    out.block(8, 3, |out| out.record_header(1, usize::MAX / 2));
    let bytes = out.finish();
    let mut block = next_block(&mut BlockReader::top_level(&bytes)).enter_alone();
    assert!(block.next_record(&mut Operands::default()).unwrap_err().to_string().contains("more operands"));
}

fn next_block<'a>(reader: &mut BlockReader<'a>) -> Block<'a> {
    let Ok(Entry::Block(block)) = reader.next(&mut Operands::default()) else { panic!("expected a block") };
    block
}
