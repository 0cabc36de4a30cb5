from cortex_review.site.main import main

main()
