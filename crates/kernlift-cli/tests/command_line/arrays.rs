//! .npy files in all the forms that NumPy writes.

use crate::Folder;

const FORMS: &str = r#"
cube = np.arange(24).reshape(2, 3, 4)
points = np.zeros((3, 2), dtype=np.dtype([('tag', 'u1'), ('at', '>f8', (2,)), ('名', [('id', '>i2')])], align=True))
points['tag'], points['at'], points['名']['id'] = 7, cube[0].reshape(3, 2, 2), cube[1, :, :2]
forms = {
    'plain': (cube.astype('f4'), (1, 0)),
    'version-2': (cube.astype('i2'), (2, 0)),
    'version-3': (cube.astype('u8'), (3, 0)),
    'big-endian': (cube.astype('>f8'), None),
    'fortran': (np.asfortranarray(cube.astype('>i4')), None),
    'complex': ((cube + 0.5j).astype('>c8').T, None),
    'half': (cube.astype('>f2'), None),
    'flags': (cube % 3 == 0, None),
    'text': (np.array(['día', 'x'], dtype='>U3'), None),
    'records': (np.asfortranarray(points), (3, 0)),
    'scalar': (np.array(2.5), None),
    'empty': (np.zeros((0, 3), order='F'), None),
}
"#;

#[test]
fn every_form_reaches_the_kernel_little_endian_in_c_order_and_inout_keeps_it() {
    let folder = Folder::new();
    let sizes = folder.numpy(&format!(
        "{FORMS}
for name, (array, version) in forms.items():
    for prefix, contents in ('', array), ('copy-', np.zeros_like(array)):
        with open(f'{{prefix}}{{name}}.npy', 'wb') as file:
            np.lib.format.write_array(file, contents, version)
    print(name, array.nbytes)"
    ));
    for (name, bytes) in sizes.lines().map(|line| line.split_once(' ').unwrap()) {
        folder
            .kernlift(&format!("run demo.klb --map copy -n {bytes} -- in={name}.npy inout=copy-{name}.npy"))
            .succeeds();
    }
    let checked = folder.numpy(&format!(
        "{FORMS}
for name, (array, _) in forms.items():
    copy = np.load(f'copy-{{name}}.npy')
    assert copy.flags.c_contiguous and copy.dtype == array.dtype.newbyteorder('<'), (name, copy.dtype)
    assert copy.shape == array.shape and (copy == array).all(), (name, copy)
print(len(forms))"
    ));
    assert_eq!(checked, sizes.lines().count().to_string());
}

#[test]
fn the_dtype_must_be_the_parameters_element() {
    let folder = Folder::new();
    folder.numpy(
        "for name in 'float16', 'float64', 'int32', 'complex64': np.save(name, np.ones(2, dtype=name))
np.save('pairs', np.ones(2, dtype='f4,f4'))
np.save('mixed', np.ones(2, dtype='f4,i4'))",
    );
    let scale =
        |name| folder.kernlift(&format!("run demo.klb --map scale -n 4 -- in={name}.npy 2 out=y.npy:float32:4"));
    for name in ["float16", "float64", "int32"] {
        scale(name).fails(1, &format!("{name}.npy ({name}): argument 1 of `demo::scale` is `input: &[f32]`, but"));
    }
    scale("mixed").fails(1, "the buffer holds 8-byte struct");
    scale("complex64").succeeds();
    assert_eq!(folder.array("y.npy"), "float32 [2.0, 0.0, 2.0, 0.0]");
    scale("pairs").succeeds();
    assert_eq!(folder.array("y.npy"), "float32 [2.0, 2.0, 2.0, 2.0]");
}

#[test]
fn a_file_that_is_no_whole_array_is_named() {
    let folder = Folder::new();
    folder.numpy(
        "np.save('objects', np.array([{}]))
np.savez(open('archive.npy', 'wb'), np.ones(2))
np.savetxt('table.csv', np.ones(2))
open('blank.npy', 'w')
for name, shape in ('short', (1000,)), ('huge', (2**40, 2**40)):
    np.lib.format.write_array_header_1_0(open(name + '.npy', 'wb'), dict(descr='<u4', fortran_order=False, shape=shape))",
    );
    for (name, message) in [
        ("objects.npy", "it holds Python objects"),
        ("archive.npy", "it is not a .npy file"),
        ("table.csv", "it is not a .npy file"),
        ("blank.npy", "it is not a .npy file"),
        ("short.npy", "it is cut short: its shape needs 4000 bytes of data, but it has 0"),
        ("huge.npy", "its shape is impossibly large"),
    ] {
        folder.kernlift(&format!("run demo.klb --map visit -n 0 -- in={name}")).fails(1, &format!("{name}: {message}"));
    }
}
