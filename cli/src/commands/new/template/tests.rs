use ganzoo_template_name as _;

#[test]
fn conforms() {
    ganzoo_verify::assert_conforms("template-name");
}
