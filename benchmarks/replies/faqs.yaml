# Model-written lists of FAQs, on which the switch is trained. Each line has a reply's text, and
# then questions that it answers, separated by "|".
gym:
  - We open at 6am and close at 10pm every day.|what are your opening times?|how late can I train?|are you open on Sundays|when do you close|is the gym open early in the morning?
  - You can cancel your membership with one month's notice, at the front desk.|how do I cancel?|I want to quit my membership|is there a notice period|can I leave whenever I like?|stop my subscription please
  - Lockers are free. Please bring your own padlock.|where can I leave my bag?|do you have lockers|do I need a lock?|is there somewhere safe for my things|are the lockers free?
  - Members may bring one guest a month for free.|can my friend come along?|do you have guest passes|may I bring my sister?|is it free to bring someone|can a non-member train with me?
  - Towels can be hired at reception for 2 euros.|do you provide towels?|I forgot my towel|how much is a towel|can I borrow a towel?|should I bring something to dry off with
  - Students get 20% off with a valid card.|is there a student discount?|any deals if I'm at university|do you do reduced rates?|I'm a student, is it cheaper|can I get money off?
  - Book classes in the app, up to seven days ahead.|how do I book a class?|can I reserve a spot in yoga|how far ahead can I sign up?|where do I register for spinning|do I need to book?
  - You can freeze your membership for up to three months if you are ill or away.|can I pause my membership?|I'm injured and can't come for a while|I will be abroad for two months, do I still pay?|how do I put my plan on hold|can I suspend it
  - The minimum age is 16, or 14 with a parent.|how old do you have to be?|can my son join, he's 15|are kids allowed?|is there an age limit|can teenagers use the weights?
  - Lost items are kept at reception for 30 days.|I lost my headphones|do you have a lost and found?|I left my jacket there yesterday|did anyone hand in a watch?|where do forgotten things go
bank:
  - To block a lost or stolen card, tap Freeze in the app or call us at once.|I lost my card|someone stole my wallet, what do I do?|how can I block my card|my card is missing|can you freeze my debit card?
  - Reset your password with the link on the login page.|I forgot my password|I can't log in|how do I change my password?|my account is locked out|the site won't let me sign in
  - International transfers take two to four working days.|how long does it take to send money abroad?|when will my transfer to Spain arrive|is an overseas payment instant?|my wire hasn't arrived yet|how fast are foreign transfers
  - You can withdraw up to 500 dollars a day from any ATM.|what is the cash limit?|how much can I take out|is there a maximum at the cash machine?|can I withdraw 1000 today|what's my daily withdrawal limit?
  - Statements are under Documents in online banking, for the last seven years.|where do I find my statements?|I need a statement for my landlord|can I download last year's transactions|how do I get proof of my balance?|send me my bank statement
  - Update your address under Profile. It takes effect at once.|I moved house|how do I change my address?|my post goes to the old flat|where can I edit my details|need to update where I live
  - To open an account you need a passport and a recent utility bill.|what do I need to open an account?|how can I become a customer|which documents should I bring?|I'd like to sign up|do you need ID for a new account
  - If you do not recognise a payment, dispute it in the app within 60 days.|there's a charge I didn't make|how do I dispute a transaction?|I think I was scammed|I was billed twice|what is this strange payment on my account?
  - There is no monthly fee for the basic account.|does the account cost anything?|are there any fees|is it free?|what do you charge per month|will I pay to keep my account?
  - Our phone line is open around the clock on 555 0100.|how can I call you?|what's your phone number|can I speak to someone at night?|how do I contact support|is there a hotline?
hotel:
  - Check-in is from 3pm, and check-out is by 11am.|when can I check in?|what time do I have to leave the room|can I arrive at noon?|when is checkout|how early can we get our room?
  - Breakfast is served from 7 to 10 in the garden room, and is included.|is breakfast included?|when do you serve breakfast|where do we eat in the morning?|do I pay extra for breakfast|can I get food at 8am?
  - Dogs are welcome for 15 euros a night.|can I bring my dog?|are pets allowed|is there a charge for animals?|we travel with a puppy, is that ok|are you pet friendly?
  - Wi-Fi is free. The password is on your key card.|what's the wifi password?|do you have internet|how do I get online?|is wireless free|can I work from my room, is there a connection?
  - Our garage costs 20 euros a day and needs no booking.|where can I park?|do you have parking|how much is the garage?|can I leave my car with you|is there a car park nearby?
  - Bookings can be cancelled free of charge until 48 hours before arrival.|what is your cancellation policy?|can I get my money back if I can't come|I need to cancel my stay|is my booking refundable?|our plans changed, can we call it off
  - The airport shuttle leaves every hour and takes 25 minutes.|how do I get to you from the airport?|is there a shuttle|can you pick us up from our flight?|how far is the airport|do you offer transfers?
  - We can store your luggage before check-in and after check-out.|can I leave my suitcase?|do you keep bags|where do I put my luggage after checkout?|is there baggage storage|we have a late flight, what about our bags?
  - All floors have a lift, and four rooms are adapted for wheelchairs.|are you wheelchair accessible?|is there an elevator|my mother can't manage stairs|do you have disabled rooms?|is it step free
  - Smoking is not allowed anywhere inside the building.|can I smoke in my room?|do you have smoking rooms|is vaping allowed?|where can I have a cigarette|is the hotel non-smoking?
software:
  - You can export all your data as CSV under Settings, then Data.|how do I export my data?|can I download everything|I want a backup of my projects|is there a way to get a spreadsheet out?|how do I take my data with me
  - The free trial lasts 14 days and needs no credit card.|is there a free trial?|can I try it first|how long is the trial?|do I need a card to test it|can I use it without paying?
  - Invite teammates from the Members page. Each seat is billed monthly.|how do I add a colleague?|can my team use it too|where do I invite users?|I need another seat|how can I share the workspace
  - Invoices are emailed on the first of the month, and are listed under Billing.|where are my invoices?|I need a receipt|when am I billed?|our accountant wants last month's bill|can you resend the invoice
  - Turn on two-factor authentication under Security.|do you support 2FA?|how do I make my account more secure|can I use an authenticator app?|enable two step login|is there multi-factor authentication?
  - To delete your account, write to us. We erase everything within 30 days.|how do I delete my account?|remove all my data|I want to close my profile|can you erase me from your system?|how do I leave for good
  - We have apps for iPhone and Android.|is there a mobile app?|can I use it on my phone|do you have an iOS version?|does it work on a tablet|where do I download the app?
  - Current outages are shown on our status page.|is the service down?|nothing loads for me|are you having problems today?|the site is really slow|I keep getting an error 500
  - Our API is documented in the developer portal, where you can also create keys.|do you have an API?|where do I get an access key|can I integrate it with our own tools?|is there developer documentation|how do I automate things?
  - Your data is stored in the EU and is encrypted at rest.|where is my data kept?|are you GDPR compliant|is my information encrypted?|who can see what I upload|what is your privacy policy?
clothes:
  - Unworn items can be returned within 28 days for a refund.|what is your returns policy?|can I send this back|it doesn't fit, can I have my money back?|how long do I have to return something|I changed my mind about my order
  - Standard delivery takes three to five days and is free over 60 dollars.|how long does shipping take?|how much is delivery|when will it get here?|is postage free|do you charge for sending it?
  - Follow your parcel with the link in your dispatch email.|where is my order?|how do I track my package|my parcel hasn't come|has it been sent yet?|can I see where the delivery is
  - Our size guide is on every product page. If in doubt, go one size up.|what size should I get?|do your clothes run small|is there a size chart?|I'm between sizes|how do I know if it will fit?
  - We take cards, PayPal and bank transfer.|how can I pay?|do you accept PayPal|can I use Mastercard?|which payment methods do you take|is cash on delivery possible?
  - Gift cards come by email and never expire.|do you sell gift cards?|I need a present for my niece|can I buy a voucher|how long is a gift card valid?|do you have gift certificates
  - Wash at 30 degrees, and do not tumble dry.|how do I wash it?|can it go in the dryer|is it machine washable?|what are the care instructions|will it shrink?
  - Enter your discount code in the basket, before you pay.|where do I put my promo code?|my coupon doesn't work|how do I use a discount|can I apply an offer code?|I have a voucher code
  - We ship to 40 countries. Customs duties are paid by you.|do you ship abroad?|can you deliver to Canada|will I pay import tax?|do you send internationally|I live in Japan, can I order?
  - Our only shop is at 8 Harbour Street, opposite the station.|where are you?|do you have a physical store|what's your address?|can I come and try things on|how do I find your shop?
university:
  - Applications close on 15 January for the autumn term.|when is the application deadline?|is it too late to apply|by when must I send my forms?|when do admissions close|can I still apply for September?
  - Order a transcript from the registry. It takes five days.|how do I get my transcript?|I need my grades on paper|can you send my academic record to an employer?|where do I request official results|proof of my marks please
  - First-year students are guaranteed a room on campus.|is there student housing?|where will I live|can I get a dorm room?|do you offer accommodation|do freshers get a place in halls?
  - Scholarships are awarded on merit and need. Apply through the finance office.|are there any scholarships?|I can't afford the fees|is financial aid available?|how do I get a grant|can I get help with costs?
  - The library is open day and night during exams, and otherwise from 8 to 22.|when is the library open?|can I study there at night|what are the library's hours?|is the library open during exam week|when does the library shut?
  - A lost student card is replaced at the help desk for 10 pounds.|I lost my student ID|how do I get a new card?|my badge is broken|what does a replacement card cost?|my ID doesn't open the doors any more
  - If you are ill on an exam day, send a doctor's note within a week.|I missed my exam because I was sick|what if I'm ill for a test?|can I resit|do I need a medical certificate?|I have a fever and an exam tomorrow
  - Connect to the campus network with your student email and password.|how do I get on the wifi?|the internet doesn't work on my laptop|what's the network login|is there wireless on campus?|how do I connect to eduroam
  - Free, confidential counselling can be booked at the health centre.|I feel stressed and need to talk to someone|is there a counsellor?|do you offer mental health support|where can I get therapy?|I'm not coping well
  - You may change your subject until the end of the first month.|can I switch my major?|I picked the wrong course|how do I transfer to another programme?|is it possible to change degree|I want to study something else
